// The datasets of an HDF5 file, as the columns of a table.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "hdf5/foreign_file.hpp"
#include "longtau/error.hpp"
#include "models/data_file.hpp"

namespace longtau {
namespace {

[[noreturn]] void refuse(const std::string& path, const std::string& cause, const std::vector<std::string>& names) {
  constexpr std::size_t most = 40;
  std::string message = cause + (names.empty() ? "" : ". The datasets of numbers are:");
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) message += "\n  " + table::shown(names[i]);
  if (names.size() > most) message += fmt::format("\n  and {} more", names.size() - most);
  throw InputError(Location{path}, message);
}

table::Series read_series(const std::string& path, std::string name, const std::vector<std::string>& names) {
  if (name.starts_with('/')) name.erase(0, 1);
  const std::string title = "dataset " + table::shown(name);
  std::size_t column = 0;
  if (const std::size_t colon = name.rfind(':'); colon != std::string::npos && std::ranges::count(names, name) == 0) {
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data() + colon + 1, end, column).ptr == end && column > 0) name.resize(colon);
  }
  if (std::ranges::count(names, name) == 0) refuse(path, "there is no " + title, names);

  NumericDataset dataset = read_numeric_dataset(path, name);
  const auto& shape = dataset.shape;
  if (column == 0 && std::ranges::count_if(shape, [](std::size_t size) { return size > 1; }) <= 1) {
    return {title, std::move(dataset.values)};
  }
  if (shape.size() != 2 || column == 0 || column > shape[1]) {
    refuse(path,
           fmt::format("dataset {} has the shape {}; a series is a dataset of one dimension, or a column of a "
                       "table, as in {}",
                       table::shown(name), fmt::join(shape, " x "), table::shown(name + ":1")),
           {});
  }
  std::vector<double> values(shape[0]);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = dataset.values[row * shape[1] + column - 1];
  return {title, std::move(values)};
}

}  // namespace

table::Columns read_datasets(const std::string& path, const table::Request& request) {
  const std::vector<std::string> names = numeric_datasets(path);
  if (names.empty()) refuse(path, "holds no dataset of numbers", names);
  const auto is_time = [](const std::string& name) { return lowercase(name) == "time" || lowercase(name) == "t"; };

  std::string first = request.column;
  if (first.empty()) {
    std::vector<std::string> candidates = names;
    if (names.size() > 1) {
      std::erase_if(candidates, [&](const std::string& name) {
        return is_time(name) != request.events || name == request.second || name == request.time;
      });
    }
    if (candidates.size() != 1)
      refuse(path, "it is not clear which dataset is meant; choose one with column or --column", names);
    first = candidates.front();
  }

  table::Columns columns{read_series(path, first, names)};
  const auto beside_first = [&](const std::string& name) {
    table::Series series = read_series(path, name, names);
    if (series.values.size() == columns.first.values.size()) return series;
    refuse(path,
           fmt::format("{} has {} values, but {} has {}", series.name, series.values.size(), columns.first.name,
                       columns.first.values.size()),
           {});
  };
  if (!request.second.empty()) columns.second = beside_first(request.second);
  if (request.events || lowercase(request.time) == "none") return columns;
  if (!request.time.empty()) {
    columns.time = beside_first(request.time);
  } else if (const auto time = std::ranges::find_if(names, is_time); time != names.end()) {
    table::Series series = read_series(path, *time, names);
    if (series.name != columns.first.name && series.values.size() == columns.first.values.size())
      columns.time = std::move(series);
  }
  return columns;
}

}  // namespace longtau
