#include "table/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "simd/series.hpp"
#include "table/labels.hpp"
#include "table/markers.hpp"
#include "table/timing.hpp"

namespace longtau::table {
namespace {

constexpr auto is_nan = [](double x) { return std::isnan(x); };

/// NaN is none. A conversion is much faster than std::floor without SSE4.
constexpr auto is_fraction = [](double x) {
  return std::abs(x) < 0x1p53 ? x != static_cast<double>(static_cast<std::int64_t>(x)) : !std::isnan(x);
};

struct Extremes {
  Interval known{infinity, -infinity};  ///< the least and the greatest of the values that are known
  bool complete = false;                ///< certainly, all values are finite
};

Extremes extremes_of(const std::vector<double>& values) {
  if (values.empty()) return {.complete = true};
  // The sum is finite unless some value is not, which the kernel's minimum might pass over.
  if (const simd::Extent extent = simd::extent(values); std::isfinite(extent.sum))
    return {{extent.least, extent.greatest}, true};
  Interval all{infinity, -infinity};
  for (const double x : values) all = {std::min(all.from, x), std::max(all.to, x)};
  return {all};
}

Extremes mark_missing(Series& series, const std::vector<std::string>& missing) {
  if (series.dates) return extremes_of(series.values);
  for (const std::string& word : missing) {
    if (const auto marker = read_number(word, Decimal::point))
      std::ranges::replace(series.values, *marker - series.origin, not_a_number);
  }
  const Extremes extremes = extremes_of(series.values);
  if (std::ranges::count(missing, "none") == 0) refuse_markers(series, extremes.known, missing);
  return extremes;
}

void open_gaps(std::vector<double>& values, const SampleGrid& grid) {
  if (values.empty()) return;
  auto from = static_cast<std::ptrdiff_t>(values.size());
  values.resize(values.size() + grid.absent);
  auto to = values.end();
  for (auto gap = grid.gaps.rbegin(); gap != grid.gaps.rend(); ++gap) {
    const auto row = static_cast<std::ptrdiff_t>(gap->before_row);
    to = std::copy_backward(values.begin() + row, values.begin() + from, to) - static_cast<std::ptrdiff_t>(gap->length);
    std::fill_n(to, gap->length, not_a_number);
    from = row;
  }
}

/// Where each series of a group ends, once the gaps are open.
std::vector<std::size_t> ends_of(const Columns& columns, const SampleGrid& grid) {
  std::vector<std::size_t> ends;
  std::size_t absent = 0;
  auto gap = grid.gaps.begin();
  for (const Rows rows : series_in(columns)) {
    for (; gap != grid.gaps.end() && gap->before_row < rows.end; ++gap) absent += gap->length;
    ends.push_back(rows.end + absent);
  }
  return ends;
}

/// A time that was written in another unit, or as 0 for want of one, leaves all other events in a few windows.
void refuse_lone_interval(const Series& intervals) {
  double longest = 0, total = 0;
  for (const double interval : intervals.values) {
    longest = std::max(longest, interval);
    total += std::isnan(interval) ? 0 : interval;
  }
  if (intervals.values.size() < 30 || !(longest > 0.99 * total)) return;
  throw InputError(fmt::format(
      "one interval is nearly the whole record: {:.4g} of the {:.4g} that {} spans, after event {}. If the unit of "
      "time "
      "changes there, read the rows on one side with lines; if the pause is real, set missing to none",
      longest, total, intervals.name, std::ranges::find(intervals.values, longest) - intervals.values.begin() + 1));
}

void check_values(const Series& series, Content content, bool complete) {
  if (series.name.empty()) return;
  if (std::ranges::all_of(series.values, is_nan)) throw InputError(series.name + " has no values");
  if (content == Content::samples && complete) return;
  const auto bad = std::ranges::find_if(series.values, [&](double x) {
    return std::isinf(x) || (content != Content::samples && x < 0) || (content == Content::counts && is_fraction(x));
  });
  if (bad == series.values.end()) return;
  const char* const expected = content == Content::counts      ? "a count"
                               : content == Content::intervals ? "an interval"
                                                               : "a finite number";
  throw InputError(fmt::format("{} in {}, at row {} of the data, is not {}{}", *bad, series.name,
                               bad - series.values.begin() + 1, expected,
                               *bad < 0 ? "; if it marks a missing value, name it under missing" : ""));
}

void describe(Recording& recording, bool complete) {
  Facts& facts = recording.facts;
  facts.length = recording.first.size();
  facts.members = recording.ends.size();
  for (std::size_t i = 0; i < facts.members; ++i)
    facts.longest = std::max<std::uint64_t>(facts.longest, recording.ends[i] - (i > 0 ? recording.ends[i - 1] : 0));
  facts.integer =
      std::ranges::none_of(recording.first, is_fraction) && std::ranges::none_of(recording.second, is_fraction);
  facts.missing = complete ? 0 : std::ranges::count_if(recording.first, is_nan);
  facts.gaps = facts.missing > 0 || (!complete && std::ranges::any_of(recording.second, is_nan));
}

/// Rows without a value in the column that tells the series apart belong to none.
void drop_unlabelled(Columns& columns, const Labels& labels) {
  if (labels.codes.empty()) return;
  const auto is_unlabelled = [](const std::string& label) { return label.empty() || lowercase(label) == "nan"; };
  if (std::ranges::none_of(*labels.values, is_unlabelled)) return;
  const auto rows = indices_where(labels.codes.size(),
                                  [&](std::size_t row) { return !is_unlabelled((*labels.values)[labels.codes[row]]); });
  const std::size_t dropped = labels.codes.size() - rows.size();
  if (rows.empty()) throw InputError(labels.name + " has no values");
  columns.notes.push_back(fmt::format("{} row(s) without a value in {} were left out.", dropped, labels.name));
  columns = rows_of(columns, rows);
}

/// Seconds from 1970 stay below 1e11 for three thousand years, so larger numbers are in thousandths, and so on.
void convert_unix_time(Series& time) {
  if (time.values.empty()) throw InputError("dates is unix, but there is no column of times; name it under time");
  double greatest = 0, ticks = 1;
  for (const double value : time.values) greatest = std::max(greatest, std::abs(value + time.origin));
  while (greatest > 1e11 * ticks && ticks < 1e9) ticks *= 1000;
  for (double& value : time.values) value /= ticks;
  time.origin /= ticks;
  time.dates = true;
}

/// All that is done to the columns as a whole, whatever series they hold. Returns whether no value is missing.
bool clean(Columns& columns, Content content, const std::vector<std::string>& missing) {
  bool complete = true;
  for (Series* series : {&columns.first, &columns.second}) {
    const Extremes extremes = mark_missing(*series, missing);
    check_values(*series, content == Content::event_times ? Content::samples : content, extremes.complete);
    require_squarable(extremes.known, series->name);
    complete = complete && extremes.complete;
  }
  for (std::size_t row = 0; row < columns.lines.size(); ++row) {
    if (!std::isnan(columns.first.values[row])) columns.first.values[row] = columns.lines[row];
  }
  if (!columns.lines.empty()) columns.suspects.clear();
  drop_unlabelled(columns, columns.split);
  drop_unlabelled(columns, columns.group);

  Series& time = content == Content::event_times ? columns.first : columns.time;
  if (columns.reading.unix_time && !time.dates) convert_unix_time(time);
  if (!time.dates && time.origin == 0 && !columns.reading.ages && convert_compact_dates(time.values)) {
    time.dates = true;
    columns.notes.push_back(fmt::format("The numbers in {} were read as dates.", time.name));
  }
  if (columns.reading.ages && !time.values.empty()) {
    for (double& age : time.values) age = -age;
    columns.notes.push_back(fmt::format(
        "Time runs against {}, which was read as ages. If it counts forward, set direction to forward.", time.name));
  }
  return complete;
}

/// The time of each sample from the first. Those of absent rows lie evenly in their gap.
std::vector<double> sample_times(std::vector<double> times, const SampleGrid& grid) {
  const double first = times.front();
  for (double& time : times) time -= first;
  open_gaps(times, grid);
  std::size_t absent = 0;
  for (const auto [before_row, length] : grid.gaps) {
    double* const gap = &times[before_row + absent];
    for (std::size_t i = 0; i < length; ++i)
      gap[i] = std::lerp(gap[-1], gap[length], static_cast<double>(i + 1) / static_cast<double>(length + 1));
    absent += length;
  }
  return times;
}

/// Puts the rows in order, and finds their places in time.
SampleGrid place_samples(Columns& columns, Content content, bool complete, Recording& recording) {
  std::vector<double>& times = columns.time.values;
  order_rows(columns);
  if (times.empty()) return {};
  SampleGrid grid;
  if (content != Content::intervals && times.size() > 1) {
    const double usual = usual_step(columns);
    std::vector<double> real_times = keep_working_time(columns, usual, complete);
    grid = find_grid(columns, usual);
    if (columns.group.codes.empty() && (!real_times.empty() || !grid.exact))
      recording.times = sample_times(real_times.empty() ? times : std::move(real_times), grid);
  }
  recording.facts.origin = times.front();
  times = std::vector<double>();
  return grid;
}

void add_up_intervals(Recording& recording) {
  Facts& facts = recording.facts;
  std::size_t row = 0;
  for (const std::size_t end : recording.ends.empty() ? std::vector{recording.first.size()} : recording.ends) {
    double total = 0;
    for (; row < end; ++row) total += std::isnan(recording.first[row]) ? 0 : recording.first[row];
    facts.total += total;
    facts.longest_total = std::max(facts.longest_total, total);
  }
}

/// One series, or those of a group.
Recording lay_out(Columns columns, Content content, bool complete, const std::vector<std::string>& missing) {
  Recording recording;
  Facts& facts = recording.facts;
  const bool events = content == Content::event_times, grouped = !columns.group.codes.empty();
  const Series& time = events ? columns.first : columns.time;
  if (std::ranges::all_of(columns.first.values, is_nan)) throw InputError(columns.first.name + " has no values");
  refuse_several_series(columns, time.values, events);
  columns.suspects.clear();
  if (!std::ranges::is_sorted(columns.group.codes)) columns = rows_of(columns, rows_by_code(columns.group));

  SampleGrid grid;
  if (events) {
    facts.origin = to_intervals(columns);
    if (std::ranges::count(missing, "none") == 0) refuse_lone_interval(columns.first);
  } else {
    grid = place_samples(columns, content, complete, recording);
  }
  // The times beside intervals are in a unit of their own.
  const bool placed = !grouped && content != Content::intervals;
  facts.seconds = time.dates;
  facts.dates = time.dates && placed && !std::isnan(time.origin);
  facts.origin = placed ? facts.origin + (std::isnan(time.origin) ? 0 : time.origin) : 0;
  facts.uneven = !recording.times.empty();
  facts.traced = !columns.lines.empty();
  facts.headings = {columns.first.heading, columns.second.heading};
  facts.units = {columns.first.unit, columns.second.unit};
  facts.step = grid.step;
  facts.source = columns.first.name + (columns.second.name.empty() ? "" : " and " + columns.second.name);
  if (grouped) recording.ends = ends_of(columns, grid);
  open_gaps(columns.first.values, grid);
  open_gaps(columns.second.values, grid);

  facts.notes = std::move(columns.notes);
  recording.first = std::move(columns.first.values);
  recording.second = std::move(columns.second.values);
  describe(recording, complete && grid.absent == 0);
  if (content == Content::intervals || events) add_up_intervals(recording);
  if (grouped) {
    facts.notes.push_back(fmt::format("The {} series that {} tells apart were pooled; the longest has {} samples.",
                                      facts.members, columns.group.name, facts.longest));
  }
  if (facts.missing > 0) {
    const std::string absent =
        grid.absent > 0 ? fmt::format(", {} of them as rows absent from {}", grid.absent, time.name) : "";
    facts.notes.push_back(
        fmt::format("{} of {} values are missing{}. The gaps are kept open.", facts.missing, facts.length, absent));
  }
  return recording;
}

std::vector<SplitPart> lay_out_parts(const Columns& columns, Content content, bool complete,
                                     const std::vector<std::string>& missing) {
  const std::vector<std::size_t> rows = rows_by_code(columns.split);
  std::vector<SplitPart> parts;
  for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
    const std::uint32_t code = columns.split.codes[*first];
    end = std::find_if(first, rows.end(), [&](std::size_t row) { return columns.split.codes[row] != code; });
    SplitPart& part = parts.emplace_back(SplitPart{(*columns.split.values)[code]});
    const std::string place = fmt::format("{} in {}", shown(part.label), columns.split.name);
    try {
      part.recording = lay_out(rows_of(columns, {first, end}), content, complete, missing);
      part.recording.facts.source += " for " + place;
    } catch (const InputError& error) {
      part.problem = fmt::format("for {}, {}", place, error.what());
    }
  }
  if (std::ranges::none_of(parts, &std::string::empty, &SplitPart::problem)) throw InputError(parts.front().problem);
  return parts;
}

template <class T>
std::uint64_t hash_bytes(std::span<const T> values, std::uint64_t seed) {
  return hash_of({reinterpret_cast<const char*>(values.data()), values.size_bytes()}, seed);
}

}  // namespace

std::uint64_t hash_of_samples(const Facts& facts, std::span<const double> first, std::span<const double> second) {
  const std::uint64_t timing =
      hash_of(fmt::format("{} {} {} {}", facts.step, facts.origin, facts.seconds, facts.dates));
  return hash_bytes(second, hash_bytes(first, timing));
}

std::uint64_t Recording::hash() const {
  const std::uint64_t samples = hash_of_samples(facts, first, second);
  if (ends.empty() && times.empty()) return samples;
  return hash_bytes<double>(times, hash_bytes<std::size_t>(ends, samples));
}

std::vector<SplitPart> arrange_parts(Columns columns, Content content, const std::vector<std::string>& missing,
                                     const std::string& file) {
  try {
    const bool complete = clean(columns, content, missing);
    if (!columns.split.codes.empty()) return lay_out_parts(columns, content, complete, missing);
    std::vector<SplitPart> whole(1);
    whole.front().recording = lay_out(std::move(columns), content, complete, missing);
    return whole;
  } catch (const InputError& error) {
    throw InputError(Location{file}, error.what());
  }
}

Recording arrange(Columns columns, Content content, const std::vector<std::string>& missing, const std::string& file) {
  columns.split = {};
  return std::move(arrange_parts(std::move(columns), content, missing, file).front().recording);
}

}  // namespace longtau::table
