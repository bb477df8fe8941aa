#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "yaml/yaml.hpp"

namespace longtau {
namespace {

/// Reads a little past the limit, so that an endless stream is refused too.
std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string bytes(max_yaml_bytes + 1, '\0');
  if (file) bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) throw InputError(Location{path}, std::strerror(errno));
  if (bytes.starts_with("\x89HDF")) throw InputError(Location{path}, "is an HDF5 file; expected an experiment in YAML");
  if (bytes.size() > max_yaml_bytes) {
    throw InputError(Location{path},
                     fmt::format("is larger than {} bytes, the limit for an experiment", max_yaml_bytes));
  }
  return bytes;
}

}  // namespace

std::string read_yaml_text(const std::string& path) {
  std::string bytes = read_bytes(path);
  // YAML announces UTF-16 by its byte order mark. The text is stored in the result, so it has to be valid.
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  std::string text(2 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", wide ? "UTF-16" : "UTF-8");
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  text.resize(std::min(text.size() - room, text.find('\0')));
  if (unread > 0 || text.data() + text.size() != out) {
    const Location where{path, 1 + static_cast<int>(std::ranges::count(text, '\n'))};
    throw InputError(where, "this is not UTF-8 text; save the file as UTF-8");
  }
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

}  // namespace longtau
