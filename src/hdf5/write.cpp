// Writes the subset of HDF5 that is also netCDF-4.
#include <fmt/core.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "core/replace.hpp"
#include "core/text.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/result_file.hpp"
#include "longtau/fields.hpp"

namespace longtau {
namespace {

using namespace hdf5;

/// netCDF needs the order of creation; times would make equal results differ.
Handle creation_of(hid_t kind) {
  constexpr unsigned ordered = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  Handle properties(H5Pcreate(kind));
  check(H5Pset_attr_creation_order(properties, ordered));
  check(H5Pset_obj_track_times(properties, false));
  if (kind != H5P_DATASET_CREATE) check(H5Pset_link_creation_order(properties, ordered));
  return properties;
}

Handle make_dataset(hid_t group, const std::string& name, hid_t type, hid_t space, hid_t creation) {
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  return Handle(H5Dcreate2(group, name.c_str(), type, space, link, creation, H5P_DEFAULT));
}

/// Picks a layout in which HDF5 itself checks the numbers, for every reader: small datasets lie in their header, which
/// has a checksum, and large ones pass through zlib, which adds one. Noise does not compress, so zlib is not asked to.
void guard_values(hid_t creation, const Variable& variable) {
  constexpr std::size_t most_compact = 4096;
  constexpr hsize_t most_in_chunk = 1 << 17;
  if (variable.size() <= most_compact) {
    check(H5Pset_layout(creation, H5D_COMPACT));
    return;
  }
  std::vector<hsize_t> chunk(variable.shape.size());
  hsize_t room = most_in_chunk;
  for (std::size_t i = chunk.size(); i-- > 0;) {
    const hsize_t pieces = (variable.shape[i] + room - 1) / room;
    chunk[i] = (variable.shape[i] + pieces - 1) / pieces;
    room /= chunk[i];
  }
  check(H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  check(H5Pset_deflate(creation, 0));
}

Handle write_variable(hid_t file, const Variable& variable) {
  const Handle creation = creation_of(H5P_DATASET_CREATE);
  const auto write = [&](hid_t type, const void* data) {
    if (data != nullptr && !variable.is_text()) guard_values(creation, variable);
    Handle dataset = make_dataset(file, variable.name, type, space_of(variable.shape), creation);
    if (data != nullptr) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    return dataset;
  };
  if (const auto* numbers = std::get_if<std::vector<double>>(&variable.data)) {
    check(H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &not_a_number));
    // What is never written takes no room, and reads as the fill value.
    const bool blank = std::ranges::all_of(*numbers, [](double x) { return std::isnan(x); });
    Handle dataset = write(H5T_NATIVE_DOUBLE, blank ? nullptr : numbers->data());
    write_attribute(dataset, "_FillValue", H5T_NATIVE_DOUBLE, &not_a_number);
    return dataset;
  }
  if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&variable.data)) {
    return write(H5T_NATIVE_INT64, integers->data());
  }
  const auto texts =
      mapped(std::get<std::vector<std::string>>(variable.data), [](const auto& text) { return text.c_str(); });
  return write(string_type(), static_cast<const void*>(texts.data()));
}

void write_root(hid_t file, const Result& result) {
  write_attribute(file, "format_version", H5T_NATIVE_INT, &format_version);
  std::map<std::string, std::string> attributes = result.attributes;
  attributes.erase("format_version");
  attributes["sweep_axes"] = joined(result.axes, " ");
  for (const auto& [name, text] : attributes) write_attribute(file, name, text);

  std::map<std::string, Handle> datasets;
  for (const Variable& variable : result.variables) {
    if (variable.size() != elements_of(variable.shape) || variable.dims.size() != variable.shape.size()) {
      throw Error(fmt::format("the values of '{}' do not match its shape", variable.name));
    }
    const Handle& dataset = datasets[variable.name] = write_variable(file, variable);
    for (const auto& [name, text] : variable.attributes) write_attribute(dataset, name, text);
    if (variable.is_coordinate()) check(H5DSset_scale(dataset, variable.name.c_str()));
  }
  for (const Variable& variable : result.variables) {
    for (unsigned i = 0; i < variable.dims.size() && !variable.is_coordinate(); ++i) {
      check(H5DSattach_scale(datasets[variable.name], datasets[variable.dims[i]], i));
    }
  }
  for (auto& [name, dataset] : datasets) dataset.close();
}

class StateGroup final : public StateWriter {
 public:
  explicit StateGroup(hid_t file)
      : group_(H5Gcreate2(file, "state", H5P_DEFAULT, creation_of(H5P_GROUP_CREATE), H5P_DEFAULT)) {}

  void append(const std::string& name, std::span<const double> values) override {
    append(name, H5T_NATIVE_DOUBLE, sizeof(double), std::as_bytes(values));
  }
  void append(const std::string& name, std::span<const std::uint64_t> values) override {
    append(name, H5T_NATIVE_UINT64, sizeof(std::uint64_t), std::as_bytes(values));
  }
  void append(const std::string& name, std::string_view bytes) override {
    append(name, H5T_NATIVE_UINT8, 1, std::as_bytes(std::span(bytes)));
  }
  void set_attribute(const std::string& name, const std::string& text) override { write_attribute(group_, name, text); }

  void close() {
    for (auto& [name, array] : arrays_) {
      if (!array.buffer.empty()) flush(name, array);
      if (array.written > 0) array.dataset.close();
    }
    group_.close();
  }

 private:
  static constexpr std::size_t chunk_bytes = 1 << 18;

  struct Array {
    hid_t type = H5I_INVALID_HID;
    std::size_t width = 1;
    std::vector<std::byte> buffer;
    hsize_t written = 0;
    Handle dataset;
  };

  void append(const std::string& name, hid_t type, std::size_t width, std::span<const std::byte> bytes) {
    Array& array = arrays_.try_emplace(name, Array{type, width}).first->second;
    if (array.type != type) throw Error(fmt::format("/state/{} was begun with another type", name));
    while (!bytes.empty()) {
      const auto piece = bytes.first(std::min(bytes.size(), chunk_bytes - array.buffer.size()));
      array.buffer.insert(array.buffer.end(), piece.begin(), piece.end());
      bytes = bytes.subspan(piece.size());
      if (array.buffer.size() == chunk_bytes) flush(name, array);
    }
  }

  /// The first piece sets the size of a chunk, so that a short array takes no more room than it needs.
  void flush(const std::string& name, Array& array) {
    const hsize_t count = array.buffer.size() / array.width;
    const hsize_t total = array.written + count;
    if (array.written == 0) {
      const Handle creation = creation_of(H5P_DATASET_CREATE);
      check(H5Pset_chunk(creation, 1, &count));
      check(H5Pset_fletcher32(creation));
      const hsize_t unlimited = H5S_UNLIMITED;
      array.dataset = make_dataset(group_, name, array.type, Handle(H5Screate_simple(1, &count, &unlimited)), creation);
    }
    check(H5Dset_extent(array.dataset, &total));
    check(H5Dwrite(array.dataset, array.type, space_of({count}), part_of(array.dataset, array.written, count),
                   H5P_DEFAULT, array.buffer.data()));
    array.written = total;
    array.buffer.clear();
  }

  Handle group_;
  std::map<std::string, Array> arrays_;
};

void write_file(const std::string& path, const Result& result, const std::function<void(StateWriter&)>& write_state) {
  const auto held = lock();
  const Handle access = file_access();
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation_of(H5P_FILE_CREATE), access));
  write_root(file, result);
  if (write_state) {
    StateGroup state(file);
    write_state(state);
    state.close();
  }
  check(H5Fflush(file, H5F_SCOPE_LOCAL));
  file.close();
}

}  // namespace

void write_result(const std::string& path, const Result& result, const std::function<void(StateWriter&)>& write_state) {
  try {
    replace_file(path, [&](const std::string& temporary) { write_file(temporary, result, write_state); });
  } catch (const Error& error) {
    throw Failure(fmt::format("cannot write {}: {}", path, error.what()));
  }
}

}  // namespace longtau
