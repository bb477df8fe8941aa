// The grammar is that of "File Format Specifications" in the netCDF User's Guide. Sizes are doubles, which do not wrap.
#include <fmt/format.h>
#include <netcdf.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "formats/array_file.hpp"
#include "longtau/error.hpp"

namespace longtau::formats {
namespace {

double padded(double bytes) { return 4 * std::ceil(bytes / 4); }

class Header {
 public:
  explicit Header(std::istream& input)
      : input_(input), size_(static_cast<double>(input.seekg(0, std::ios::end).tellg())) {
    const int version = input.seekg(3).get();
    count_bytes_ = version == 5 ? 8 : 4;
    offset_bytes_ = version == 1 ? 4 : 8;
  }

  void check() {
    const double records = number(count_bytes_);
    for (std::size_t left = list(); left > 0; --left) {
      skip_name();
      dimensions_.push_back(number(count_bytes_));
    }
    skip_attributes();
    for (std::size_t left = list(); left > 0; --left) add_variable();

    // A record holds a part of each variable that grows, and padding unless there is just one.
    const double stride = parts_ == 1 ? part_ : record_;
    if (parts_ > 0 && records > 0) end_ = std::max(end_, first_record_end_ + (records - 1) * stride);
    if (!(end_ <= size_)) {
      throw InputError(fmt::format(
          "is cut short or damaged: it has {:.0f} bytes, but its netCDF header calls for {:.15g}", size_, end_));
    }
  }

 private:
  void require(bool good) const {
    if (!good)
      throw InputError(fmt::format("is cut short or damaged: its netCDF header breaks off at byte {:.0f}", position_));
  }

  double number(int bytes) {
    double value = 0;
    for (int i = 0; i < bytes; ++i) value = 256 * value + input_.get();
    require(input_.good());
    position_ += bytes;
    return value;
  }

  /// Of things that take at least a byte each.
  std::size_t count(double most = HUGE_VAL) {
    const double value = number(count_bytes_);
    require(value <= std::min(most, size_ - position_));
    return static_cast<std::size_t>(value);
  }

  std::size_t list() {
    number(4);  // the tag, which the library checks
    return count();
  }

  double type_bytes() {
    constexpr double bytes[] = {1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const double type = number(4);
    require(type >= NC_BYTE && type <= NC_UINT64);
    return bytes[static_cast<int>(type) - NC_BYTE];
  }

  void skip(double bytes) {
    require(position_ + padded(bytes) <= size_);
    position_ += padded(bytes);
    input_.ignore(static_cast<std::streamsize>(padded(bytes)));
  }

  void skip_name() {
    const std::size_t length = count(NC_MAX_NAME);
    require(length > 0);
    skip(static_cast<double>(length));
  }

  void skip_attributes() {
    for (std::size_t left = list(); left > 0; --left) {
      skip_name();
      const double bytes = type_bytes();
      skip(bytes * static_cast<double>(count()));
    }
  }

  void add_variable() {
    skip_name();
    double values = 1;
    bool grows = false;
    for (std::size_t left = count(NC_MAX_VAR_DIMS); left > 0; --left) {
      const double id = number(count_bytes_);
      require(id < static_cast<double>(dimensions_.size()));
      const double length = dimensions_[static_cast<std::size_t>(id)];
      grows = grows || length == 0;
      values *= std::max(length, 1.0);
    }
    skip_attributes();
    const double bytes = values * type_bytes();
    number(count_bytes_);  // the padded size, which overflows in large variables
    double& end = grows ? first_record_end_ : end_;
    end = std::max(end, number(offset_bytes_) + bytes);
    if (!grows) return;
    ++parts_;
    part_ = bytes;
    record_ += padded(bytes);
  }

  std::istream& input_;
  double size_;
  double position_ = 4;
  int count_bytes_ = 4;
  int offset_bytes_ = 4;
  std::vector<double> dimensions_;  ///< 0 for that of the records
  double end_ = 0;                  ///< of the data
  double first_record_end_ = 0;
  int parts_ = 0;      ///< of a record
  double part_ = 0;    ///< the bytes of the last of them
  double record_ = 0;  ///< the bytes of all, padded
};

}  // namespace

void check_classic_header(std::istream& input) { Header(input).check(); }

}  // namespace longtau::formats
