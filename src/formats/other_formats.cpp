// Names the binary formats that are not read.
#include <fmt/format.h>
#include <magic.h>

#include <algorithm>
#include <memory>

#include "formats/input.hpp"
#include "longtau/error.hpp"

namespace longtau::formats {
namespace {

struct Way {
  std::string_view media_type;  ///< or the start of one
  std::string_view advice;
};

constexpr std::string_view save_sheet = "save the sheet as CSV";
constexpr Way ways[] = {
    {"application/gzip", "unpack it, as in: gzip -dc FILE | longtau analyze -"},
    {"application/x-bzip2", "unpack it, as in: bzip2 -dc FILE | longtau analyze -"},
    {"application/x-xz", "unpack it, as in: xz -dc FILE | longtau analyze -"},
    {"application/zstd", "unpack it, as in: zstd -dc FILE | longtau analyze -"},
    {"application/zip", "unpack it with unzip, and name a file from it; those in an .npz are .npy files"},
    {"application/x-tar", "unpack it with tar, and name a file from it"},
    {"application/x-matlab-data", "save it with MATLAB's save -v7.3, which writes HDF5, or as CSV with writematrix"},
    {"application/vnd.ms-excel", save_sheet},
    {"application/vnd.openxmlformats-officedocument.spreadsheetml", save_sheet},
    {"application/vnd.oasis.opendocument.spreadsheet", save_sheet},
    {"application/vnd.sqlite3", "export a table, as in: sqlite3 -csv -header FILE 'select * from TABLE' > table.csv"},
};
constexpr std::string_view any_way = "save the series as UTF-8 CSV, .npy, netCDF or HDF5";

/// What libmagic says under `flags`; empty if its database is not installed.
std::string ask_magic(std::string_view head, int flags) {
  const std::unique_ptr<magic_set, void (*)(magic_t)> magic(magic_open(flags), magic_close);
  if (!magic || magic_load(magic.get(), nullptr) != 0) return "";
  const char* const answer = magic_buffer(magic.get(), head.data(), head.size());
  return answer == nullptr ? "" : answer;
}

}  // namespace

void refuse_binary(std::string_view head, const std::string& name) {
  // Text may hold a stray control character, but never a zero byte.
  if (std::ranges::none_of(head, [](unsigned char c) { return c < '\t'; })) return;
  const std::string type = ask_magic(head, MAGIC_MIME_TYPE);
  const auto* const way = std::ranges::find_if(ways, [&](const Way& w) { return type.starts_with(w.media_type); });
  if (way == std::end(ways) && head.find('\0') == std::string_view::npos) return;

  std::string format = ask_magic(head, MAGIC_NONE);
  format = format.substr(0, format.find(','));
  const bool unknown = format.empty() || format == "data";
  throw InputError(Location{name}, fmt::format("is {}, which longtau does not read; {}",
                                               unknown ? "not UTF-8 text but an unknown binary format" : format,
                                               way == std::end(ways) ? any_way : way->advice));
}

}  // namespace longtau::formats
