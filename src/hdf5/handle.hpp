/// The HDF5 C library behind RAII and exceptions.
#pragma once

#include <hdf5.h>

#include <cstddef>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "longtau/error.hpp"

namespace longtau::hdf5 {

/// The cause alone; the caller knows the file and what it was doing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// To be held during every use of the library, which many builds leave unsafe for threads.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock();

/// Throws Error with the library's innermost complaint.
[[noreturn]] void fail();

template <class T>
T check(T status) {
  if (status < 0) fail();
  return status;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  /// Closing is when a full disk shows, so whatever was written to is closed this way.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Variable-length UTF-8.
Handle string_type();
/// A scalar space for an empty shape.
Handle space_of(const std::vector<std::size_t>& shape);
/// Selects `count` elements from `first` in a flat dataset.
Handle part_of(hid_t dataset, hsize_t first, hsize_t count);
std::vector<std::size_t> shape_of(hid_t dataset);
/// The product of `shape`. Throws Error if so many numbers would not fit in memory.
std::size_t elements_of(const std::vector<std::size_t>& shape);
H5T_class_t class_of(hid_t dataset);

/// Whether `path` has the signature of an HDF5 file.
bool is_hdf5(const std::string& path);
/// Access without file locks. Files are only ever replaced whole, and many cluster file systems have no locks.
Handle file_access();
/// HDF5 shares a file among all in a process who open it through one driver, and refuses those whose locking differs.
/// libnetcdf and h5py use the default driver, so this uses another.
Handle open_for_reading(const std::string& path);
/// The same, with an InputError for a file that is missing or of another format.
Handle open_file(const std::string& path);

void write_attribute(hid_t object, const std::string& name, hid_t type, const void* value);
void write_attribute(hid_t object, const std::string& name, const std::string& text);
std::vector<std::string> attribute_names(hid_t object);
/// Those that hold one variable-length string.
std::map<std::string, std::string> text_attributes(hid_t object);
/// Empty when there is no such attribute, or it holds no numbers.
std::vector<double> numeric_attribute(hid_t object, const char* name);

/// Calls `read` under the lock, and turns an Error into an InputError that names the file.
template <class Read>
auto reading(const std::string& path, Read read) {
  const auto held = lock();
  try {
    return read();
  } catch (const Error& error) {
    throw InputError(Location{path}, std::string("cannot be read as HDF5; it may be damaged: ") + error.what());
  }
}

}  // namespace longtau::hdf5
