#include "table/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "table/choice.hpp"
#include "table/headings.hpp"

namespace longtau::table {
namespace {

/// How the values of a column follow each other.
struct Pattern {
  std::size_t rows = 0;
  std::size_t distinct = 0;
  std::size_t changes = 0;
  std::size_t long_series = 0;  ///< values with enough rows to be called a series
  bool in_turn = false;         ///< they come round in a fixed order

  Pattern(std::span<const std::uint32_t> codes, std::size_t values) : rows(codes.size()) {
    constexpr std::size_t shortest_series = 8;
    std::vector<std::size_t> counts(values);
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t count = ++counts[codes[i]];
      distinct += count == 1 ? 1 : 0;
      long_series += count == shortest_series ? 1 : 0;
      changes += i > 0 && codes[i] != codes[i - 1] ? 1 : 0;
    }
    in_turn = rows >= 2 * distinct && std::ranges::equal(codes.subspan(distinct), codes.first(rows - distinct));
  }

  /// No value comes back once it has been left.
  bool in_blocks() const { return changes + 1 == distinct; }
};

/// How well a series runs, from each row to the next.
struct Continuity {
  std::size_t rises = 0, falls = 0, repeats = 0;  // of the time
  double travel = 0;                              // of the values

  void add(std::span<const double> values, std::span<const double> time, std::size_t from, std::size_t to) {
    if (const double step = std::abs(values[to] - values[from]); !std::isnan(step)) travel += step;
    if (!time.empty()) ++(time[to] > time[from] ? rises : time[to] < time[from] ? falls : repeats);
  }
  std::size_t turns() const { return std::min(rises, falls); }
  std::size_t clashes() const { return turns() + repeats; }
};

bool pauses_at_changes(const Labels& labels, std::span<const double> time) {
  for (std::size_t row = 2; row < time.size(); ++row) {
    // More than a long weekend among days.
    const bool pause = std::abs(time[row] - time[row - 1]) > 5 * std::abs(time[row - 1] - time[row - 2]);
    if (labels.codes[row] != labels.codes[row - 1] && !pause) return false;
  }
  return true;
}

/// Whether the values leap at most of the changes, which are too many for chance.
bool leaps_at_changes(const Labels& labels, std::span<const double> values, double usual_step) {
  std::size_t changes = 0, leaps = 0;
  for (std::size_t row = 1; row < values.size(); ++row) {
    if (labels.codes[row] == labels.codes[row - 1]) continue;
    ++changes;
    leaps += std::abs(values[row] - values[row - 1]) > 5 * usual_step ? 1 : 0;
  }
  return leaps >= 3 && 2 * leaps > changes;
}

/// What shows that `labels` tell several series apart, or null.
const char* sign_of_several(const Columns& columns, const Labels& labels, std::span<const double> time, bool events) {
  const Pattern pattern(labels.codes, labels.values->size());
  if (pattern.distinct < 2) return nullptr;
  Continuity together, apart;
  std::vector<std::size_t> last(labels.values->size(), SIZE_MAX);
  for (std::size_t row = 0; row < pattern.rows; ++row) {
    if (row > 0) together.add(columns.first.values, time, row - 1, row);
    const std::size_t before = std::exchange(last[labels.codes[row]], row);
    if (before != SIZE_MAX) apart.add(columns.first.values, time, before, row);
  }

  // A flag may happen to differ where a time is written twice, but not at one row in fifty. Events may coincide.
  const bool clashing = pattern.in_blocks() ? together.turns() > 0 : !events && together.clashes() * 50 > pattern.rows;
  if (clashing && apart.clashes() * 10 < together.clashes()) return "each has times of its own";
  if (pattern.long_series < 2 || pattern.rows < 4 * pattern.distinct) return nullptr;
  if (labels.named) return "its heading says so";
  if (!events && pattern.changes * 4 > pattern.rows && apart.travel * 10 < together.travel)
    return "the values jump whenever it changes";
  if (events) return nullptr;
  const double usual_step = apart.travel / static_cast<double>(pattern.rows);
  if (pattern.in_blocks() && usual_step > 0 && leaps_at_changes(labels, columns.first.values, usual_step))
    return "the values jump whenever it changes";
  if (!time.empty() && !columns.reading.row_numbers && together.clashes() == 0)
    return pattern.in_blocks() && pauses_at_changes(labels, time) ? "the time jumps whenever it changes" : nullptr;
  return pattern.in_blocks() ? "its values come in blocks" : pattern.in_turn ? "its values take turns" : nullptr;
}

bool is_whole(const std::string& cell) {
  const auto number = read_number(cell, Decimal::point);
  return number && *number == std::floor(*number);
}

template <class T>
std::vector<T> gathered(const std::vector<T>& values, std::span<const std::size_t> rows) {
  std::vector<T> result(values.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = values[rows[i]];
  return result;
}

}  // namespace

Dictionary::Slot& Dictionary::slot_for(std::uint32_t hash, std::string_view cell) {
  for (std::size_t i = hash;; ++i) {
    Slot& slot = slots_[i & (slots_.size() - 1)];
    if (slot.code == none || (slot.hash == hash && values_[slot.code] == cell)) return slot;
  }
}

std::uint32_t Dictionary::look_up(std::string_view cell) {
  const auto hash = static_cast<std::uint32_t>(hash_of(cell));
  Slot& slot = slot_for(hash, cell);
  if (slot.code != none) return last_ = slot.code;
  last_ = static_cast<std::uint32_t>(values_.size());
  slot = {hash, last_};
  values_.emplace_back(cell);
  if (2 * values_.size() > slots_.size()) {
    for (const Slot old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (old.code != none) slot_for(old.hash, values_[old.code]) = old;
    }
  }
  return last_;
}

std::string canonical(std::string_view cell) {
  const auto number = read_number(cell, mark_of(cell) == Decimal::comma ? Decimal::comma : Decimal::point);
  // Long identifiers that differ in their last digits are the same double.
  return number && std::abs(*number) < 0x1p53 ? fmt::format("{}", *number + 0.0) : std::string(cell);
}

std::string listed(std::span<const std::string> values) {
  constexpr std::size_t most = 5;
  const std::string text = joined(mapped(values.first(std::min(values.size(), most)), shown), ", ");
  return values.size() > most ? text + ", ..." : text;
}

std::vector<std::size_t> label_candidates(const Layout& layout, const std::vector<bool>& taken) {
  constexpr std::size_t most = 4;           // each costs time and memory for every row
  constexpr std::size_t most_unnamed = 16;  // labels stand near the start of a wide table
  std::vector<std::size_t> named, others;
  for (std::size_t column = 0; column < layout.columns.size(); ++column) {
    const Holds holds = layout.columns[column].holds;
    const Heading heading(layout.columns[column].name);
    if (taken[column] || (holds != Holds::text && holds != Holds::numbers)) continue;
    if (!heading.is_label() && (column >= most_unnamed || heading.may_be_time())) continue;
    Dictionary dictionary;
    const auto codes = mapped(layout.rows, [&](const Row& row) { return dictionary.code(row[column]); });
    const Pattern pattern(codes, dictionary.values().size());
    if (heading.is_label()) {
      if (pattern.distinct < pattern.rows) named.push_back(column);
    } else if (2 * pattern.distinct <= pattern.rows && !month_named(layout.rows.back()[column]) &&
               (holds == Holds::text || pattern.in_blocks() ||
                (pattern.in_turn && std::ranges::all_of(dictionary.values(), is_whole)))) {
      // Other numbers are measurements.
      others.push_back(column);
    }
  }
  named.insert(named.end(), others.begin(), others.end());
  named.resize(std::min(named.size(), most));
  return named;
}

void refuse_several_series(const Columns& columns, std::span<const double> time, bool events) {
  for (const Labels& labels : columns.suspects) {
    const char* const sign = sign_of_several(columns, labels, time, events);
    if (sign == nullptr) continue;
    std::vector<std::string> values;
    std::vector<bool> seen(labels.values->size());
    for (const std::uint32_t code : labels.codes) {
      if (!seen[code]) values.push_back((*labels.values)[code]);
      seen[code] = true;
    }
    throw InputError(fmt::format(
        "{0} tells {1} series in one table apart ({2}): {3}. Choose one with where, as in --where {4}={5}; set split "
        "to {4} for a result for each, or group to {4} to pool them. Only if the rows are one series, set group to "
        "none",
        labels.name, values.size(), listed(values), sign, labels.setting,
        values[0].find(' ') == std::string::npos ? values[0] : shown(values[0])));
  }
}

std::vector<std::size_t> rows_by_code(const Labels& labels) {
  std::vector<std::size_t> next(labels.values->size());
  for (const std::uint32_t code : labels.codes) ++next[code];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
  std::vector<std::size_t> rows(labels.codes.size());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[next[labels.codes[row]]++] = row;
  return rows;
}

Series rows_of(const Series& series, std::span<const std::size_t> rows) {
  return {series.name, gathered(series.values, rows), series.dates, series.origin, series.setting, series.heading,
          series.unit};
}

Columns rows_of(const Columns& columns, std::span<const std::size_t> rows) {
  const auto series = [&](const Series& all) { return rows_of(all, rows); };
  const auto labels = [&](const Labels& all) {
    return Labels{all.name, all.setting, all.named, all.values, gathered(all.codes, rows)};
  };
  return {series(columns.first),
          series(columns.second),
          series(columns.time),
          columns.notes,
          labels(columns.split),
          labels(columns.group),
          mapped(columns.suspects, labels),
          columns.reading,
          gathered(columns.lines, rows)};
}

}  // namespace longtau::table
