#include "table/sheet.hpp"

#include <charconv>

#include "core/lists.hpp"
#include "table/headings.hpp"
#include "table/labels.hpp"

namespace longtau::table {

Sheet::Sheet(Columns whole) : whole_(std::move(whole)), series_(std::exchange(whole_.all, {})) {
  for (std::size_t i = 0; i < series_.size(); ++i) {
    const std::string& heading = series_[i].heading;
    for (const auto& [entry, fresh] : {exact_.emplace(heading, i), folded_.emplace(folded(heading), i)}) {
      if (!fresh) entry->second = series_.size();
    }
  }
  const std::vector<Labels> conditions = std::exchange(whole_.conditions, {});
  std::vector<std::vector<std::string>> keys;
  keys.reserve(conditions.size());
  for (const Labels& labels : conditions)
    keys.push_back(mapped(*labels.values, [](const std::string& value) { return canonical(value) + '\n'; }));
  for (std::size_t row = 0; !conditions.empty() && row < conditions.front().codes.size(); ++row) {
    std::string key;
    for (std::size_t i = 0; i < conditions.size(); ++i) key += keys[i][conditions[i].codes[row]];
    rows_[key].push_back(row);
  }
}

const Series* Sheet::find(const std::string& name) const {
  std::size_t column = series_.size(), number = 0;
  if (const auto found = exact_.find(name); found != exact_.end()) {
    column = found->second;
  } else if (std::from_chars(name.data(), name.data() + name.size(), number).ptr == name.data() + name.size()) {
    column = number - 1;
  } else if (const auto alike = folded_.find(folded(name)); alike != folded_.end() && !is_number(name)) {
    if (!alike->first.empty()) column = alike->second;
  }
  return !name.empty() && column < series_.size() && !series_[column].values.empty() ? &series_[column] : nullptr;
}

std::optional<Columns> Sheet::columns_for(const Request& request) const {
  const Series none;
  const Series* const first = find(request.column);
  const Series* const second = request.second.empty() ? &none : find(request.second);
  if (first == nullptr || second == nullptr) return std::nullopt;
  if (request.where.empty()) {
    Columns columns = whole_;
    columns.first = *first;
    columns.second = *second;
    return columns;
  }
  std::string key;
  for (const auto& [column, value] : request.where) key += canonical(trimmed(value)) + '\n';
  const auto rows = rows_.find(key);
  if (rows == rows_.end()) return std::nullopt;
  Columns columns = rows_of(whole_, rows->second);
  columns.first = rows_of(*first, rows->second);
  columns.second = rows_of(*second, rows->second);
  return columns;
}

std::size_t Sheet::bytes() const {
  std::size_t values = whole_.time.values.size();
  for (const Series& series : series_) values += series.values.size();
  return values * sizeof(double);
}

}  // namespace longtau::table
