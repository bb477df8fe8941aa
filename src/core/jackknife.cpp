// Merging sums, and errors from the scatter between the parts that were merged.
#include <algorithm>
#include <cmath>
#include <functional>

#include "longtau/analysis.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"

namespace longtau {
namespace {

/// More parts than this are dealt into groups; the error of the error is then 9%.
constexpr std::size_t max_groups = 64;

void add(Sums& into, const Sums& from) {
  if (from.empty()) return;
  if (into.empty()) {
    into = from;
    return;
  }
  if (into.values.size() != from.values.size()) throw Failure("its sums are on different grids and cannot be merged");
  std::ranges::transform(into.values, from.values, into.values.begin(), std::plus());
}

/// The estimate without each part in turn, or nothing if one of them cannot be spared. The rest are added up afresh,
/// since subtracting a dominant part from the total would leave only rounding.
std::vector<Record> leave_each_out(const Analysis& analysis, const std::vector<Sums>& parts) {
  std::vector<Sums> after(parts.size());
  for (std::size_t i = parts.size() - 1; i > 0; --i) {
    after[i - 1] = after[i];
    add(after[i - 1], parts[i]);
  }
  std::vector<Record> records;
  Sums before;
  try {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      add(after[i], before);
      records.push_back(analysis.estimate(after[i]));
      add(before, parts[i]);
    }
  } catch (const Failure&) {
    records.clear();
  }
  return records;
}

std::vector<double> jackknife_errors(const Quantity& quantity, const std::vector<Record>& records) {
  std::vector<double> errors(quantity.values.size(), not_a_number);
  std::vector<const double*> rows;
  for (const Record& record : records) {
    const Quantity* other = record.find(quantity.name);
    if (other == nullptr || other->values.size() != errors.size()) return errors;
    rows.push_back(other->values.data());
  }
  const auto count = static_cast<double>(rows.size());
  for (std::size_t i = 0; i < errors.size() && !rows.empty(); ++i) {
    double mean = 0;
    for (const double* row : rows) mean += row[i] / count;
    // Scaled by the largest deviation, whose square may not be a double.
    double scale = std::numeric_limits<double>::min();
    for (const double* row : rows) scale = std::max(scale, std::abs(row[i] - mean));
    double squares = 0;
    for (const double* row : rows) squares += (row[i] - mean) / scale * ((row[i] - mean) / scale);
    errors[i] = scale * std::sqrt(squares * (count - 1) / count);
  }
  return errors;
}

}  // namespace

Sums merge(const Analysis& analysis, std::vector<Sums> parts) {
  analysis.align(parts);
  Sums total;
  for (const Sums& part : parts) add(total, part);
  return total;
}

Record Analysis::summarise(std::vector<Sums> parts) const {
  align(parts);
  for (std::size_t i = max_groups; i < parts.size(); ++i) add(parts[i % max_groups], parts[i]);
  parts.resize(std::min(parts.size(), max_groups));
  Sums total;
  for (const Sums& part : parts) add(total, part);

  Record record = estimate(total);
  const std::vector<Record> records = parts.size() > 1 ? leave_each_out(*this, parts) : std::vector<Record>();
  for (Quantity& quantity : record.quantities) {
    if (!quantity.exact && quantity.errors.empty()) quantity.errors = jackknife_errors(quantity, records);
  }
  return record;
}

}  // namespace longtau
