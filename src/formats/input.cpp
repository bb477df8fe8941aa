#include "formats/input.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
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
constexpr std::size_t most_open = 8;
/// An open file that holds more is opened anew.
constexpr double most_cached_bytes = 32e6;

bool is_classic(std::string_view head) {
  return head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05");
}

std::unique_ptr<ArrayFile> open_variables(const std::string& path, std::string_view head, std::istream& stream) {
  if (is_classic(head)) {
    check_classic_header(stream);
    return open_netcdf(path);
  }
  // The library looks for the file's real name, and the copy of a pipe has none.
  if (std::filesystem::hard_link_count(path) == 0)
    throw InputError("HDF5 and netCDF-4 cannot be read from a pipe; save the data to a file, and name that");
  return open_hdf5(path);
}

}  // namespace

std::string version_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

OpenFiles::~OpenFiles() {
  if (seen_.empty()) return;
  const auto held = hdf5::lock();
  seen_.clear();
}

std::shared_ptr<ArrayFile> OpenFiles::get(const std::string& path,
                                          const std::function<std::unique_ptr<ArrayFile>()>& open) {
  const std::string version = version_of(path);
  // HDF5 would answer from an older version for as long as that is open.
  std::erase_if(seen_, [&](const Seen& seen) { return seen.path == path && seen.version != version; });
  if (const auto seen = std::ranges::find(seen_, path, &Seen::path); seen != seen_.end()) {
    if (seen->file && seen->file->cached_bytes() > most_cached_bytes) seen->file.reset();
    if (!seen->file) seen->file = open();
    return seen->file;
  }
  if (seen_.size() == most_open) seen_.pop_front();
  seen_.push_back({path, version});
  return open();
}

table::Columns read_columns(const std::string& path, const std::string& name, const table::Request& request,
                            OpenFiles* kept) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
  std::string head(head_bytes, '\0');
  head.resize(static_cast<std::size_t>(stream.read(head.data(), head_bytes).gcount()));
  stream.clear();
  stream.seekg(0);

  try {
    if (head.starts_with("\x93NUMPY")) return columns_of(*open_npy(stream), request);
    if (is_classic(head) || hdf5::is_hdf5(path)) {
      const auto held = hdf5::lock();
      const auto open = [&] { return open_variables(path, head, stream); };
      return columns_of(kept != nullptr ? *kept->get(path, open) : *open(), request);
    }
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
