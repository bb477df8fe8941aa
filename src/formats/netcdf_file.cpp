// netCDF 3 and 4, through libnetcdf.
#include <fcntl.h>
#include <fmt/format.h>
#include <netcdf.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <set>

#include "core/lists.hpp"
#include "formats/array_file.hpp"
#include "hdf5/handle.hpp"
#include "longtau/error.hpp"

namespace longtau::formats {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

void check(int status) {
  if (status == NC_NOERR) return;
  throw InputError(fmt::format("cannot be read as netCDF; it may be damaged{}: {}",
                               status == NC_EHDFERR ? ", or open in a program that writes it" : "",
                               nc_strerror(status)));
}

/// The answer of a function that is asked first for a count and then for a list.
std::vector<int> list_of(int (*inquire)(int, int*, int*), int group) {
  int count = 0;
  check(inquire(group, &count, nullptr));
  std::vector<int> ids(count);
  if (count > 0) check(inquire(group, &count, ids.data()));
  return ids;
}

struct StoredType {
  nc_type id;
  Type type;
  std::size_t bytes;
  double default_fill;
};

constexpr StoredType stored_types[] = {
    {NC_BYTE, Type::signed_integer, 1, NC_FILL_BYTE},
    {NC_SHORT, Type::signed_integer, 2, NC_FILL_SHORT},
    {NC_INT, Type::signed_integer, 4, NC_FILL_INT},
    {NC_INT64, Type::signed_integer, 8, static_cast<double>(NC_FILL_INT64)},
    {NC_UBYTE, Type::unsigned_integer, 1, NC_FILL_UBYTE},
    {NC_USHORT, Type::unsigned_integer, 2, NC_FILL_USHORT},
    {NC_UINT, Type::unsigned_integer, 4, NC_FILL_UINT},
    {NC_UINT64, Type::unsigned_integer, 8, static_cast<double>(NC_FILL_UINT64)},
    {NC_FLOAT, Type::real, 4, NC_FILL_FLOAT},
    {NC_DOUBLE, Type::real, 8, NC_FILL_DOUBLE},
    {NC_CHAR, Type::text, 1, 0},
    {NC_STRING, Type::text, sizeof(char*), 0},
};

/// Null for the types that users define.
const StoredType* stored_type(nc_type id) {
  const auto* const found = std::ranges::find(stored_types, id, &StoredType::id);
  return found == std::end(stored_types) ? nullptr : found;
}

std::vector<std::string> take_strings(std::vector<char*>& pointers) {
  auto strings = mapped(pointers, [](const char* pointer) { return std::string(pointer == nullptr ? "" : pointer); });
  nc_free_string(pointers.size(), pointers.data());
  return strings;
}

/// An open file's id. The library takes some paths for URLs and rewrites others, so it is shown only a descriptor.
class OpenFile {
 public:
  explicit OpenFile(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw InputError(std::strerror(errno));
    const int status = nc_open(fmt::format("/dev/fd/{}", descriptor).c_str(), NC_NOWRITE, &id_);
    close(descriptor);
    check(status);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { nc_close(id_); }

  operator int() const { return id_; }

 private:
  int id_ = -1;
};

class NetcdfFile final : public ArrayFile {
 public:
  explicit NetcdfFile(const std::string& path) : path_(path), file_(path) { add_group(file_, ""); }

  void read(const Variable& variable, const Slab& slab, std::span<double> values) override {
    const Address& at = addresses_[index_of(variable)];
    check_read(variable, nc_get_vara_double(at.group, at.id, slab.start.data(), slab.count.data(), values.data()));
  }

  void read(const Variable& variable, const Slab& slab, std::span<std::int64_t> values) override {
    const Address& at = addresses_[index_of(variable)];
    std::vector<long long> stored(values.size());
    const int status = nc_get_vara_longlong(at.group, at.id, slab.start.data(), slab.count.data(), stored.data());
    if (status != NC_ERANGE) check_read(variable, status);  // the fill of an unsigned type is out of range
    std::ranges::copy(stored, values.begin());
  }

  std::vector<std::string> read_text(const Variable& variable) override {
    const Address& at = addresses_[index_of(variable)];
    const std::size_t count = Slab::whole(variable).size();
    if (!at.characters) {
      std::vector<char*> pointers(count);
      check_read(variable, nc_get_var_string(at.group, at.id, pointers.data()));
      return take_strings(pointers);
    }
    std::string all(Slab{{}, {count, *at.characters}}.size(), '\0');
    check_read(variable, nc_get_var_text(at.group, at.id, all.data()));
    std::vector<std::string> strings(count);
    for (std::size_t i = 0; i < count; ++i)
      strings[i].assign(&all[i * *at.characters], strnlen(&all[i * *at.characters], *at.characters));
    return strings;
  }

 private:
  struct Address {
    int group;
    int id;
    std::optional<std::size_t> characters;  ///< of each string, where those are rows of a table of characters
  };

  void check_read(const Variable& variable, int status) {
    if (status != NC_NOERR && hdf5::is_hdf5(path_)) require_filters(path_, variable.name);
    check(status);
    // The library keeps the chunks of each variable until the file is closed, up to this much.
    constexpr double largest_cache = 64 << 20;
    auto bytes = static_cast<double>(variable.bytes);
    for (const Dimension& dimension : variable.dimensions) bytes *= static_cast<double>(dimension.size);
    if (read_.insert(&variable).second) cached_bytes_ += std::min(bytes, largest_cache);
  }

  void add_group(int group, const std::string& prefix) {
    Name name{};
    for (const int id : list_of([](int g, int*count, int*ids) { return nc_inq_dimids(g, count, ids, 0); }, group)) {
      Dimension& dimension = dimensions_[id];
      check(nc_inq_dim(group, id, name.data(), &dimension.size));
      // The library's stand-in for a dimension of plain HDF5.
      if (!std::string_view(name.data()).starts_with("phony_dim_")) dimension.name = prefix + name.data();
    }
    for (const int id : list_of(nc_inq_varids, group)) add_variable(group, id, prefix);
    for (const int child : list_of(nc_inq_grps, group)) {
      check(nc_inq_grpname(child, name.data()));
      add_group(child, prefix + name.data() + '/');
    }
  }

  void add_variable(int group, int id, const std::string& prefix) {
    Name name{};
    nc_type type = NC_NAT;
    int rank = 0, attributes = 0;
    check(nc_inq_var(group, id, name.data(), &type, &rank, nullptr, &attributes));
    const StoredType* const stored = stored_type(type);
    if (stored == nullptr) return;

    Variable variable{Format::netcdf, prefix + name.data(), stored->type, stored->bytes};
    Address address{group, id};
    std::vector<int> ids(rank);
    check(nc_inq_vardimid(group, id, ids.data()));
    for (const int dimension : ids) {
      // The size is asked again, since the dimension may belong to a group that is yet to come.
      variable.dimensions.push_back(dimensions_[dimension]);
      check(nc_inq_dimlen(group, dimension, &variable.dimensions.back().size));
    }
    if (type == NC_CHAR) {
      address.characters = rank > 0 ? variable.dimensions.back().size : 1;
      if (rank > 0) variable.dimensions.pop_back();
    }
    for (int a = 0; a < attributes; ++a) {
      check(nc_inq_attname(group, id, a, name.data()));
      variable.attributes[name.data()] = read_attribute(group, id, name.data());
    }
    variable.default_fill = stored->type != Type::text && !variable.attributes.contains("_FillValue");
    if (variable.default_fill) variable.fill = stored->default_fill;
    variables_.push_back(std::move(variable));
    addresses_.push_back(address);
  }

  static Attribute read_attribute(int group, int id, const char* name) {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    check(nc_inq_att(group, id, name, &type, &length));
    if (stored_type(type) == nullptr || length == 0) return {};
    Attribute attribute{stored_type(type)->type};
    if (type == NC_CHAR) {
      std::string text(length, '\0');
      check(nc_get_att_text(group, id, name, text.data()));
      attribute.text = text.substr(0, text.find('\0'));
    } else if (type == NC_STRING) {
      std::vector<char*> pointers(length);
      check(nc_get_att_string(group, id, name, pointers.data()));
      attribute.text = take_strings(pointers).front();
    } else {
      attribute.numbers.resize(length);
      check(nc_get_att_double(group, id, name, attribute.numbers.data()));
    }
    return attribute;
  }

  std::string path_;
  OpenFile file_;
  std::map<int, Dimension> dimensions_;
  std::vector<Address> addresses_;  ///< of each variable
  std::set<const Variable*> read_;
};

}  // namespace

std::unique_ptr<ArrayFile> open_netcdf(const std::string& path) { return std::make_unique<NetcdfFile>(path); }

}  // namespace longtau::formats
