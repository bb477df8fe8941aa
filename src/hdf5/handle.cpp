#include "hdf5/handle.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/memory.hpp"

namespace longtau::hdf5 {

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  std::unique_lock held(mutex);
  // After a failed close, the library's own clean-up at exit crashes.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
  return held;
}

void fail() {
  std::string cause;
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // A failed system call is described at length, with the part that matters in quotes.
  constexpr std::string_view lead = "error message = '";
  if (const std::size_t at = cause.find(lead); at != std::string::npos) {
    cause.erase(0, at + lead.size());
    cause = cause.substr(0, cause.find('\''));
  }
  throw Error(cause.empty() ? "the HDF5 library gave no cause" : cause);
}

Handle string_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle space_of(const std::vector<std::size_t>& shape) {
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return Handle(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

Handle part_of(hid_t dataset, hsize_t first, hsize_t count) {
  Handle space(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &first, nullptr, &count, nullptr));
  return space;
}

std::vector<std::size_t> shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

std::size_t elements_of(const std::vector<std::size_t>& shape) {
  double count = 1;
  for (const std::size_t size : shape) count *= static_cast<double>(size);
  if (!(count * sizeof(double) <= memory_limit())) {
    throw Error(fmt::format("a dataset of {:.3g} values does not fit in memory", count));
  }
  return static_cast<std::size_t>(count);
}

H5T_class_t class_of(hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))); }

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle open_for_reading(const std::string& path) {
  const Handle access = file_access();
  check(H5Pset_fapl_log(access, nullptr, 0, 0));  // told to log nothing, it works as the default one does
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

bool is_hdf5(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;  // looking into a pipe would drain it
  const auto held = lock();
  return H5Fis_hdf5(path.c_str()) > 0;
}

Handle open_file(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0) throw InputError(Location{path}, std::strerror(errno));
  if (!is_hdf5(path)) throw InputError(Location{path}, "is not an HDF5 file");
  return open_for_reading(path);
}

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value) {
  const Handle attribute(H5Acreate2(object, name.c_str(), type, space_of({}), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, value));
}

void write_attribute(hid_t object, const std::string& name, const std::string& text) {
  const char* pointer = text.c_str();
  if (!text.empty()) write_attribute(object, name, string_type(), static_cast<const void*>(&pointer));
}

std::vector<std::string> attribute_names(hid_t object) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note, &names));
  return names;
}

std::map<std::string, std::string> text_attributes(hid_t object) {
  std::map<std::string, std::string> attributes;
  for (const std::string& name : attribute_names(object)) {
    const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (H5Tis_variable_str(type) <= 0 || H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) continue;
    char* text = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&text)));
    attributes[name] = text == nullptr ? "" : text;
    H5free_memory(text);
  }
  return attributes;
}

std::vector<double> numeric_attribute(hid_t object, const char* name) {
  if (check(H5Aexists(object, name)) == 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return {};
  std::vector<double> values(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
  if (!values.empty()) check(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

}  // namespace longtau::hdf5
