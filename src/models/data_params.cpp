#include "models/data_params.hpp"

#include <charconv>

#include "core/text.hpp"
#include "longtau/error.hpp"

namespace longtau {
namespace {

/// "4-303", "306-" or "-303".
table::LineRange line_range(std::string_view text) {
  table::LineRange range;
  const auto read = [](std::string_view digits, std::uint64_t& number) {
    digits = table::trimmed(digits);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return digits.empty() || (error == std::errc() && end == digits.data() + digits.size());
  };
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos || !read(text.substr(0, dash), range.first) ||
      !read(text.substr(dash + 1), range.last) || range.first < 1 || range.last < range.first)
    throw ParameterError("lines", "is no range of lines; expected one such as 4-303 or 306-, counted from 1");
  return range;
}

}  // namespace

void DataParams::describe(Fields& fields) {
  fields.add("file", file, "a text table, or a netCDF, HDF5 or .npy file, or - for standard input").path();
  fields.add("values", values, "the samples themselves, in place of a file; NaN or null is a missing one").source();
  fields.add("values_2", values_2, "a second series beside values").source();
  fields.add("times", times, "the times of values").source();
  fields.add("origin", origin, "is added to the times of values, which can then keep their last digits").source();
  fields.add("lengths", lengths, "values holds several series end to end, of these lengths; they are pooled").source();
  fields
      .add("column", column,
           "name, number from 1, or dataset; needed only where several could be meant; with values, their heading")
      .source();
  fields.add("column_2", column_2, "a second series, whose channels end in _2").source();
  fields.add("time", time, "the column of times, or none to take the rows as they come; found by default").source();
  fields
      .add("kind", kind,
           "what the column holds: a noise, a walk, its increments, or the times, intervals or counts of events")
      .one_of({"series", "walk", "increments", "times", "intervals", "counts"});
  fields.add("where", where, "only the rows in which these columns have these values").source();
  fields.add("split", split, "each value of this column is a point, on an axis named after the column").source();
  fields.add("part", part, "the value of split that is read; by default each in turn").source();
  fields.add("group", group, "each value of this column is a replica, of any length; none if the rows are one series")
      .source();
  fields.add("dt", dt, "time between samples; by default the step of the time column, or 1").within(above(0));
  fields.add("window", window, "time in which events are counted; by default about the mean interval").within(above(0));
  fields.add("time_unit", time_unit, "the unit in which dates are counted, or the name of that of other times")
      .one_of({"auto", "ms", "s", "min", "h", "day", "week", "month", "year"});
  fields.add("missing", missing, "further marks of a missing value, between spaces; blank stands for an empty row")
      .source();
  fields.add("decimal", decimal, "the decimal mark").one_of({"auto", "point", "comma"}).source();
  fields.add("dates", dates, "how to read 01/02/2024; unix reads numbers as seconds, or their fractions, from 1970")
      .one_of({"auto", "day_first", "month_first", "year_first", "unix"})
      .source();
  fields.add("direction", direction, "whether the times count forward, or backward as ages do")
      .one_of({"auto", "forward", "backward"})
      .source();
  fields.add("lines", lines, "only these lines of a text file, such as 4-303 or 306-").source();
  fields
      .add("surrogate", surrogate,
           "replicas that keep the values (shuffle), the correlation at lag 1 (ar1), the spectrum (phases), or the "
           "values and the spectrum (iaaft)")
      .one_of({"none", "shuffle", "ar1", "phases", "iaaft"});
}

void DataParams::check() const {
  if (file.empty() == values.numbers.empty()) {
    throw ParameterError(
        "file", file.empty() ? "is missing; expected the path of a file" : "and values are both given; give one");
  }
  if (!file.empty() && times.numbers.size() + values_2.numbers.size() + lengths.numbers.size() > 0)
    throw ParameterError("file", "goes with time, column_2 and group; times, values_2 and lengths go with values");
  if (file.empty() && (!where.empty() || !split.empty() || (!group.empty() && lowercase(group) != "none")))
    throw ParameterError(!where.empty() ? "where" : !split.empty() ? "split" : "group", "needs a file");
  if (file.empty() && !column_2.empty() && values_2.numbers.empty())
    throw ParameterError("column_2", "names values_2, which is missing");
  if (!file.empty() && origin != 0) throw ParameterError("origin", "goes with values, not with a file");
  if (!part.empty() && split.empty()) throw ParameterError("part", "needs split, which names its column");
  if (events() && dt)
    throw ParameterError("dt", "does not apply to events; window sets the time in which they are counted");
  if (events() && paired()) throw ParameterError("column_2", "needs a series, a walk or counts");
  if (kind == "times" && !time.empty())
    throw ParameterError("time", "does not apply to kind times; name the times as the column");
  if (window && !events() && kind != "counts") throw ParameterError("window", "applies to events only; use dt");
  if (gaussian_surrogate() && (events() || kind == "counts"))
    throw ParameterError("surrogate", "would give negative intervals or counts; use shuffle or iaaft");
  if (window && dt) throw ParameterError("window", "and dt are the same for counts; give one");
}

table::Content DataParams::content() const {
  if (kind == "times") return table::Content::event_times;
  if (kind == "intervals") return table::Content::intervals;
  return kind == "counts" ? table::Content::counts : table::Content::samples;
}

table::Request DataParams::request() const {
  using table::DayOrder, table::Direction;
  table::Request request{.column = column,
                         .second = column_2,
                         .time = time,
                         .events = kind == "times",
                         .where = where,
                         .split = split,
                         .group = group,
                         .unix_time = dates == "unix"};
  request.missing = words_of(lowercase(missing));
  for (std::string& word : request.missing) {
    if (word.ends_with(',')) word.pop_back();
  }
  if (decimal != "auto") request.decimal = decimal == "comma" ? table::Decimal::comma : table::Decimal::point;
  if (dates == "day_first") request.order = DayOrder::day_first;
  if (dates == "month_first") request.order = DayOrder::month_first;
  if (dates == "year_first") request.order = DayOrder::year_first;
  if (direction != "auto") request.direction = direction == "forward" ? Direction::forward : Direction::backward;
  if (!lines.empty()) request.lines = line_range(lines);
  return request;
}

}  // namespace longtau
