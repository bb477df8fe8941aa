#include "longtau/analysis.hpp"

#include <cmath>

#include "core/jackknife.hpp"
#include "core/lists.hpp"

namespace longtau {
namespace {

/// Estimates that differ by less than this share are the same sums in another order.
constexpr double rounding = 1e-13;

/// Whether the part that `without` leaves out added anything to the estimates.
bool matters(const Record& record, const Record& without) {
  const auto same = [](double a, double b) {
    return std::abs(a - b) <= rounding * std::abs(a) || (std::isnan(a) && std::isnan(b));
  };
  return std::ranges::any_of(record.quantities, [&](const Quantity& quantity) {
    if (quantity.exact) return false;
    const Quantity* other = without.find(quantity.name);
    return other == nullptr || !std::ranges::equal(quantity.values, other->values, same);
  });
}

std::vector<double> jackknife_errors(const Quantity& quantity, std::span<const Record* const> records) {
  std::vector<double> errors(quantity.values.size(), not_a_number);
  std::vector<const double*> rows;
  for (const Record* record : records) {
    const Quantity* other = record->find(quantity.name);
    if (other == nullptr || other->values.size() != errors.size()) return errors;
    rows.push_back(other->values.data());
  }
  std::vector<double> column(rows.size());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    std::ranges::transform(rows, column.begin(), [&](const double* row) { return row[i]; });
    errors[i] = Scatter(column).error();
  }
  return errors;
}

}  // namespace

void add_jackknife_errors(Record& record, std::span<const Record> without_each) {
  // A part that adds nothing, such as a replica that is too short, adds no degree of freedom either.
  std::vector<const Record*> records;
  for (const Record& without : without_each) {
    if (matters(record, without)) records.push_back(&without);
  }
  if (records.size() < 2) records = mapped(without_each, [](const Record& without) { return &without; });
  for (Quantity& quantity : record.quantities) {
    if (!quantity.exact && quantity.errors.empty()) quantity.errors = jackknife_errors(quantity, records);
  }
}

void set_mean(Record& record, std::string_view name, std::span<const double> values, double lone_error) {
  const auto count = static_cast<double>(values.size());
  double mean = values.empty() ? not_a_number : 0;
  for (const double x : values) mean += x / count;
  // Leaving out one value moves the mean by its deviation over the number of the others.
  record.set(name, mean).with_errors({count > 1 ? Scatter(values).error() / (count - 1) : lone_error});
}

}  // namespace longtau
