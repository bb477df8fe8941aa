#include "formats/input.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "hdf5/handle.hpp"
#include "longtau/error.hpp"
#include "yaml/unicode.hpp"

namespace longtau::formats {
namespace {

constexpr std::size_t head_bytes = 64 << 10;

/// Null for a file of no array format.
std::unique_ptr<ArrayFile> open_arrays(const std::string& path, std::string_view head, std::istream& stream) {
  if (head.starts_with("\x93NUMPY")) return open_npy(stream);
  if (head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05")) {
    check_classic_header(stream);
    return open_netcdf(path);
  }
  if (!hdf5::is_hdf5(path)) return nullptr;
  // The library looks for the file's real name, and the copy of a pipe has none.
  if (std::filesystem::hard_link_count(path) == 0)
    throw InputError("HDF5 and netCDF-4 cannot be read from a pipe; save the data to a file, and name that");
  return open_hdf5(path);
}

}  // namespace

table::Columns read_columns(const std::string& path, const std::string& name, const table::Request& request) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  std::string head(head_bytes, '\0');
  head.resize(static_cast<std::size_t>(stream.read(head.data(), head_bytes).gcount()));
  stream.clear();
  stream.seekg(0);

  try {
    if (const auto arrays = open_arrays(path, head, stream)) return columns_of(*arrays, request);
  } catch (const InputError& error) {
    throw InputError(Location{name}, error.what());
  }
  const std::uint64_t bytes = std::filesystem::file_size(path);
  if (!is_utf16(head)) {
    refuse_binary(head, name);
    return table::read_table(stream, name, request, bytes);
  }
  Utf8Buffer decoded(stream, true, name);
  std::istream text(&decoded);
  text.exceptions(std::ios::badbit);  // or the stream would swallow the buffer's InputError
  return table::read_table(text, name, request, bytes / 2);
}

}  // namespace longtau::formats
