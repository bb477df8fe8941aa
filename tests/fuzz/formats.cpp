// libFuzzer entry point: any .npy file is either recordings or an InputError, and any header of netCDF 3 passes or is
// one. The first two bytes pick the request.
#include <cstdint>
#include <sstream>

#include "formats/array_file.hpp"
#include "formats/input.hpp"
#include "longtau/error.hpp"
#include "table/recording.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace longtau;
  if (size < 2) return 0;
  const unsigned pick = data[0] | data[1] << 8;
  constexpr const char* columns[] = {"", "1", "2", "3"};
  table::Request request{.column = columns[pick & 3], .second = columns[pick >> 2 & 3], .events = (pick & 16) != 0};
  if ((pick & 32) != 0) request.time = "1";
  if ((pick & 64) != 0) request.where.emplace_back("row", "2");
  if ((pick & 128) != 0) request.where = {{"dim1", "1"}, {"dim3", "2"}};
  if ((pick & 256) != 0) request.split = (pick & 512) != 0 ? "row" : "dim1";
  if ((pick & 1024) != 0) request.group = (pick & 2048) != 0 ? "column" : "dim3";
  if ((pick & 4096) != 0) request.direction = table::Direction::backward;
  const auto content = request.events ? table::Content::event_times : table::Content::samples;

  std::istringstream input(std::string(reinterpret_cast<const char*>(data) + 2, size - 2));
  try {
    if (input.view().starts_with("CDF")) {
      formats::check_classic_header(input);
    } else {
      table::arrange_parts(formats::columns_of(*formats::open_npy(input), request), content, {}, "fuzz");
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
