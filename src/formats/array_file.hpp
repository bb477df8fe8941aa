/// What netCDF, HDF5 and .npy files have in common: named arrays with attributes. All of this throws InputError
/// without the name of the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace longtau::formats {

enum class Format { netcdf, hdf5, npy };
enum class Type { signed_integer, unsigned_integer, real, text };

struct Dimension {
  std::string name;  ///< with its group; empty where the file gives none
  std::size_t size = 0;
};

struct Attribute {
  Type type = Type::text;
  std::string text;
  std::vector<double> numbers;
};

struct Variable {
  Format format = Format::npy;
  std::string name;  ///< with its group, such as "run/level"; empty for the one array of a .npy file
  Type type = Type::real;
  std::size_t bytes = sizeof(double);  ///< of a stored value
  std::vector<Dimension> dimensions;   ///< without the length of the strings, for text
  std::map<std::string, Attribute, std::less<>> attributes;
  /// What the file holds where nothing was written.
  std::optional<double> fill;
  bool default_fill = false;  ///< the writer did not choose it

  /// What its name and attributes say, once that has been asked. Each series asks it of all the variables beside it.
  mutable std::optional<bool> holds_times, holds_labels;

  /// Empty if there is no such attribute.
  const Attribute& attribute(std::string_view key) const;
  /// Such as "variable 'x'".
  std::string title() const;
};

/// The part of a path after its groups.
inline std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }
/// The groups, with a slash after each.
inline std::string_view group_name(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

/// A box of values, which are read with the last index running fastest.
struct Slab {
  std::vector<std::size_t> start;
  std::vector<std::size_t> count;

  static Slab whole(const Variable& variable);
  /// Refuses a box that would not fit in memory.
  std::size_t size() const;
};

/// An open file. One of netCDF or HDF5 is opened, used and closed under hdf5::lock(), since neither library is safe for
/// threads.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  /// Those of numbers or text.
  const std::vector<Variable>& variables() const { return variables_; }
  /// Null if there is none.
  const Variable* find(std::string_view name) const;

  /// About the most memory that reading has left with the library.
  double cached_bytes() const { return cached_bytes_; }

  /// The values as they are stored; read_values applies the attributes.
  virtual void read(const Variable& variable, const Slab& slab, std::span<double> values) = 0;
  /// For integers of 8 bytes, which a double would round.
  virtual void read(const Variable& variable, const Slab& slab, std::span<std::int64_t> values) = 0;
  virtual std::vector<std::string> read_text(const Variable& variable) = 0;

 protected:
  std::size_t index_of(const Variable& variable) const {
    return static_cast<std::size_t>(&variable - variables_.data());
  }

  std::vector<Variable> variables_;
  double cached_bytes_ = 0;
};

/// Throws unless all that the header of a netCDF 3 file promises lies within the file. libnetcdf gives zeros for what
/// is past the end, so that a cut download would pass for data, and it can crash on an absurd count.
void check_classic_header(std::istream& input);
/// Version 4, or version 3 after check_classic_header.
std::unique_ptr<ArrayFile> open_netcdf(const std::string& path);
/// Leaves netCDF-4 to open_netcdf.
std::unique_ptr<ArrayFile> open_hdf5(const std::string& path);
/// `input` can seek, and outlives the result.
std::unique_ptr<ArrayFile> open_npy(std::istream& input);

/// Says so if the dataset is stored through an HDF5 filter that is not installed.
void require_filters(const std::string& path, const std::string& dataset);

}  // namespace longtau::formats
