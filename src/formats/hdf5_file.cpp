// HDF5 files that other programs wrote.
#include <fmt/format.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/array_file.hpp"
#include "hdf5/handle.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "table/cells.hpp"

namespace longtau::formats {
namespace {

using hdf5::check;
using hdf5::Handle;

std::optional<Type> type_of(hid_t type) {
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_INTEGER) return H5Tget_sign(type) == H5T_SGN_NONE ? Type::unsigned_integer : Type::signed_integer;
  if (kind == H5T_FLOAT) return Type::real;
  return kind == H5T_STRING ? std::optional(Type::text) : std::nullopt;
}

/// `read(buffer)` gives `count` strings of `type`, of fixed or variable length.
template <class Read>
std::vector<std::string> read_strings(hid_t type, std::size_t count, Read read) {
  std::vector<std::string> strings;
  strings.reserve(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    check(read(static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      strings.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return strings;
  }
  const std::size_t width = H5Tget_size(type);
  std::string all(Slab{{}, {count, width}}.size(), '\0');
  check(read(all.data()));
  for (std::size_t i = 0; i < count; ++i) strings.emplace_back(&all[i * width], strnlen(&all[i * width], width));
  return strings;
}

Attribute read_attribute(hid_t dataset, const char* name) {
  const Handle stored(H5Aopen(dataset, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(stored));
  const std::optional<Type> kind = type_of(type);
  if (!kind) return {};
  if (*kind != Type::text) return {*kind, "", hdf5::numeric_attribute(dataset, name)};
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(stored))) != 1) return {};
  return {*kind, read_strings(type, 1, [&](void* buffer) { return H5Aread(stored, type, buffer); }).front()};
}

/// Zero is what programs ask for when they have no mark in mind, and it is too common a measurement to be one.
std::optional<double> fill_property(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  H5D_fill_value_t status = H5D_FILL_VALUE_UNDEFINED;
  check(H5Pfill_value_defined(creation, &status));
  double fill = 0;
  if (status == H5D_FILL_VALUE_USER_DEFINED) check(H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &fill));
  return fill == 0 ? std::nullopt : std::optional(fill);
}

/// Storage that was never written reads as zeros unless there is a fill value; this makes NaN of it.
void mark_unwritten(hid_t dataset, const Slab& slab, std::span<double> values) {
  const Handle creation(H5Dget_create_plist(dataset));
  const H5D_layout_t layout = H5Pget_layout(creation);
  if (layout == H5D_CONTIGUOUS && H5Pget_external_count(creation) == 0 && H5Dget_storage_size(dataset) == 0)
    std::ranges::fill(values, not_a_number);
  if (layout != H5D_CHUNKED) return;

  const std::size_t rank = slab.start.size();
  std::vector<hsize_t> chunk(rank), corner(rank);
  check(H5Pget_chunk(creation, static_cast<int>(rank), chunk.data()));
  // One question for each run of values that lie in one chunk.
  std::size_t fastest = rank - 1;
  while (fastest > 0 && slab.count[fastest] == 1) --fastest;
  for (std::size_t i = 0, run = 0; i < values.size(); i += run) {
    for (std::size_t d = rank, rest = i; d-- > 0; rest /= slab.count[d]) {
      const std::size_t offset = rest % slab.count[d], index = slab.start[d] + offset;
      corner[d] = index - index % chunk[d];
      if (d == fastest) run = std::min<std::size_t>(corner[d] + chunk[d] - index, slab.count[d] - offset);
    }
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset, corner.data(), &bytes) < 0 || bytes == 0)
      std::ranges::fill(values.subspan(i, run), not_a_number);
  }
}

class Hdf5File final : public ArrayFile {
 public:
  explicit Hdf5File(const std::string& path) : path_(path), file_(hdf5::open_for_reading(path)) {
    netcdf_ = H5Aexists(file_, "_NCProperties") > 0 || H5Aexists(file_, "_nc3_strict") > 0;
    if (netcdf_) return;
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
      if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    check(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &names));
    for (const std::string& name : names) add(name);
  }

  /// Whether a netCDF library wrote the file. If so, the variables need not have been listed.
  bool netcdf() const { return netcdf_; }

  void read(const Variable& variable, const Slab& slab, std::span<double> values) override {
    hdf5::reading("", [&] {
      read_as(H5T_NATIVE_DOUBLE, variable, slab, values.data());
      // Opened anew, since a chunk in the cache counts as stored.
      mark_unwritten(Handle(H5Dopen2(file_, variable.name.c_str(), H5P_DEFAULT)), slab, values);
    });
  }

  void read(const Variable& variable, const Slab& slab, std::span<std::int64_t> values) override {
    hdf5::reading("", [&] { read_as(H5T_NATIVE_INT64, variable, slab, values.data()); });
  }

  std::vector<std::string> read_text(const Variable& variable) override {
    require_filters(path_, variable.name);
    return hdf5::reading("", [&] {
      const Handle dataset(H5Dopen2(file_, variable.name.c_str(), H5P_DEFAULT));
      const Handle type(H5Dget_type(dataset));
      return read_strings(type, Slab::whole(variable).size(),
                          [&](void* buffer) { return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer); });
    });
  }

 private:
  void add(const std::string& name) {
    const hid_t id = H5Oopen(file_, name.c_str(), H5P_DEFAULT);
    if (id < 0) return;
    const Handle dataset(id);
    if (H5Iget_type(dataset) != H5I_DATASET) return;
    const Handle type(H5Dget_type(dataset));
    const std::optional<Type> kind = type_of(type);
    if (!kind) return;

    Variable variable{Format::hdf5, name, *kind, H5Tget_size(type)};
    for (const std::size_t size : hdf5::shape_of(dataset)) variable.dimensions.push_back({"", size});
    for (unsigned d = 0; d < variable.dimensions.size(); ++d) name_by_scale(dataset, d, variable.dimensions[d]);
    if (H5DSis_scale(dataset) > 0 && variable.dimensions.size() == 1) variable.dimensions.front().name = name;

    for (const std::string& key : hdf5::attribute_names(dataset))
      variable.attributes[key] = read_attribute(dataset, key.c_str());
    // Before release 4.4.1, libnetcdf left no other mark.
    netcdf_ = netcdf_ || variable.attributes.contains("_Netcdf4Dimid") ||
              variable.attribute("NAME").text.starts_with("This is a netCDF dimension");
    if (*kind != Type::text) variable.fill = fill_property(dataset);
    variables_.push_back(std::move(variable));
  }

  /// A dimension is called after its first dimension scale.
  static void name_by_scale(hid_t dataset, unsigned index, Dimension& dimension) {
    const auto take = [](hid_t, unsigned, hid_t scale, void* name) -> herr_t {
      std::array<char, 1024> path{};
      if (H5Iget_name(scale, path.data(), path.size()) > 0) *static_cast<std::string*>(name) = path.data() + 1;
      return 1;
    };
    if (H5DSget_num_scales(dataset, index) > 0) H5DSiterate_scales(dataset, index, nullptr, take, &dimension.name);
  }

  void read_as(hid_t type, const Variable& variable, const Slab& slab, void* values) const {
    const Handle dataset(H5Dopen2(file_, variable.name.c_str(), H5P_DEFAULT));
    const Handle part(H5Dget_space(dataset));
    const std::vector<hsize_t> start(slab.start.begin(), slab.start.end()), count(slab.count.begin(), slab.count.end());
    if (!start.empty()) check(H5Sselect_hyperslab(part, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    try {
      check(H5Dread(dataset, type, hdf5::space_of(slab.count), part, H5P_DEFAULT, values));
    } catch (const hdf5::Error&) {
      require_filters(path_, variable.name);
      throw;
    }
  }

  std::string path_;
  Handle file_;
  bool netcdf_ = false;
};

}  // namespace

std::unique_ptr<ArrayFile> open_hdf5(const std::string& path) {
  auto file = hdf5::reading("", [&] { return std::make_unique<Hdf5File>(path); });
  if (!file->netcdf()) return file;
  file.reset();
  return open_netcdf(path);
}

void require_filters(const std::string& path, const std::string& dataset) {
  const auto held = hdf5::lock();
  try {
    const Handle file = hdf5::open_for_reading(path);
    const Handle creation(H5Dget_create_plist(Handle(H5Dopen2(file, dataset.c_str(), H5P_DEFAULT))));
    for (int i = 0; i < H5Pget_nfilters(creation); ++i) {
      std::array<char, 64> name{};
      const H5Z_filter_t id =
          check(H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr));
      if (H5Zfilter_avail(id) > 0) continue;
      throw InputError(fmt::format(
          "{} is stored through the HDF5 filter {} (number {}), which is not installed; set HDF5_PLUGIN_PATH to the "
          "folder of its plugin, or save the data again with gzip compression or none",
          table::shown(dataset), table::shown(name.data()), id));
    }
  } catch (const hdf5::Error&) {
    return;  // the caller has the first complaint
  }
}

}  // namespace longtau::formats
