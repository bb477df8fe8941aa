#include "models/data_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/gaps.hpp"
#include "table/choice.hpp"
#include "table/markers.hpp"

namespace longtau {
namespace {

std::string title_of(const char* name, const std::string& heading) {
  return heading.empty() ? name : "column " + table::shown(heading);
}

/// For series of these lengths, laid end to end in `samples` samples.
table::Labels labels_for(std::span<const double> lengths, std::size_t samples) {
  if (lengths.empty()) return {};
  if (!std::ranges::all_of(lengths, [](double length) { return length >= 1 && length == std::floor(length); }))
    throw ParameterError("lengths", "must all be whole numbers of at least 1");
  if (const double total = std::accumulate(lengths.begin(), lengths.end(), 0.0); total != static_cast<double>(samples))
    throw ParameterError("lengths", fmt::format("add up to {}, and values has {} numbers", total, samples));
  std::vector<std::string> names;
  std::vector<std::uint32_t> codes;
  codes.reserve(samples);
  for (const double length : lengths) {
    codes.insert(codes.end(), static_cast<std::size_t>(length), static_cast<std::uint32_t>(names.size()));
    names.push_back(std::to_string(names.size() + 1));
  }
  return {.name = "lengths",
          .values = std::make_shared<const std::vector<std::string>>(std::move(names)),
          .codes = std::move(codes)};
}

}  // namespace

DataInMemory::DataInMemory(const DataParams& params)
    : facts_{.source = title_of("the values", params.column),
             .length = params.values.numbers.size(),
             .headings = {params.column, params.column_2}},
      columns_{params.values, params.values_2} {
  const Array &first = params.values, &second = params.values_2, &times = params.times;
  const table::Content content = params.content();
  for (const auto& [name, other] : {std::pair("values_2", &second), std::pair("times", &times)}) {
    if (other->numbers.empty() || other->numbers.size() == facts_.length) continue;
    throw ParameterError(name, fmt::format("has {} numbers, and values has {}", other->numbers.size(), facts_.length));
  }
  const bool suspect = survey(first.numbers, true) + survey(second.numbers, false) > 0;
  const std::vector<std::string> none{"none"};
  const std::vector<std::string> missing = suspect || !params.missing.empty() ? params.request().missing : none;
  if (missing == none && times.numbers.empty() && params.lengths.numbers.empty() &&
      content != table::Content::event_times && params.direction != "backward") {
    return;
  }
  const auto series = [](const char* name, const std::string& heading, const Array& array) {
    return table::Series{.name = array.numbers.empty() ? "" : title_of(name, heading),
                         .values = {array.numbers.begin(), array.numbers.end()},
                         .heading = heading};
  };
  table::Columns columns{
      .first = series("the values", params.column, first),
      .second = series("the second values", params.column_2, second),
      .time = series("the times", params.time, times),
      .group = labels_for(params.lengths.numbers, facts_.length),
      .reading = {.one_series = !params.group.empty(), .may_sort = true, .unix_time = params.dates == "unix"}};
  table::Series& time = content == table::Content::event_times ? columns.first : columns.time;
  time.origin = params.origin;
  columns.reading.ages = params.dates == "unix" || time.values.empty()
                             ? params.direction == "backward"
                             : table::counts_backward(time, params.request().direction);
  recording_ = std::make_shared<const table::Recording>(table::arrange(std::move(columns), content, missing, ""));
  facts_ = recording_->facts;
  columns_ = {Array{recording_->first, recording_}, Array{recording_->second, recording_}};
}

int DataInMemory::survey(std::span<const double> samples, bool first) {
  Interval extremes;
  const auto known = [&](std::span<const double> run) {
    const simd::Extent extent = simd::extent(run);
    if (std::isinf(extent.least) || std::isinf(extent.greatest)) throw InputError("a sample is infinite");
    extremes = {std::min(extremes.from, extent.least), std::max(extremes.to, extent.greatest)};
    facts_.longest_total = facts_.total += first ? extent.sum : 0;
    const auto is_whole = [](double x) { return x == std::floor(x) && std::abs(x) < 0x1p53; };
    facts_.integer = facts_.integer && std::ranges::all_of(run, is_whole);
  };
  split_at_gaps(samples, known, [&](std::size_t missing) {
    facts_.gaps = true;
    facts_.missing += first ? missing : 0;
  });
  table::require_squarable(extremes, "the series");
  return table::is_spelt_like_mark(extremes.from) + table::is_spelt_like_mark(extremes.to);
}

std::uint64_t DataInMemory::hash() const {
  return recording_ ? recording_->hash() : table::hash_of_samples(facts_, columns_[0].numbers, columns_[1].numbers);
}

}  // namespace longtau
