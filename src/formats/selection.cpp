#include "formats/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "formats/conventions.hpp"
#include "formats/coordinates.hpp"
#include "formats/time_axis.hpp"
#include "longtau/error.hpp"

namespace longtau::formats {
namespace {

using Indices = std::vector<std::size_t>;

/// A list of times is known only by its length where dimensions have no names; a short one may fit by chance.
constexpr std::size_t least_times = 16;

class Selector {
 public:
  Selector(ArrayFile& file, const Variable& variable)
      : file_(file), variable_(variable), rank_(variable.dimensions.size()) {
    for (std::size_t d = 0; d < rank_; ++d)
      axes_.emplace_back(file, variable, variable.dimensions[d], axis_name(variable, d));
    add_ragged_axis();
    chosen_.resize(axes_.size());
  }

  Selection select(std::size_t number, const table::Request& request) {
    Selection selection{&variable_};
    std::vector<std::string> places;
    for (const auto& [key, value] : request.where) {
      const std::size_t d = axis_of(key);
      narrow(d, axes_[d].find(key, value));
      places.push_back(fmt::format("{} {}", key, value));
    }
    if (!request.split.empty()) selection.split = naming(request.split);
    if (!request.group.empty() && lowercase(request.group) != "none") selection.group = naming(request.group);
    for (const auto* named : {&selection.split, &selection.group}) {
      if (*named && rank_ > 1 && evidence_of_time((*named)->dimension, nullptr) < 2)
        narrow((*named)->dimension, {(*named)->places.front()});
    }
    selection.along = find_along(number, request.time);
    if (number > 0) choose_by_number(selection.along, number);
    require_one_series(selection.along);

    selection.rows = chosen_[selection.along];
    for (std::size_t d = 0; d < rank_; ++d) selection.position.push_back(d == selection.along ? 0 : first_of(d));
    if (ragged_ != nullptr) selection.rows = rows_of(first_of(rank_), selection.rows);
    selection.title = variable_.title();
    if (number > 0 && rank_ == 2) {
      const std::size_t across = 1 - selection.along;
      places.push_back(fmt::format("{} {}", axes_[across].name(), axes_[across].label(number - 1)));
    }
    if (!places.empty()) selection.title += fmt::format(" at {}", fmt::join(places, ", "));
    return selection;
  }

 private:
  std::size_t count_of(std::size_t d) const {
    const auto& chosen = chosen_[d];
    return chosen ? chosen->size() : axes_[d].size();
  }
  std::size_t first_of(std::size_t d) const {
    const auto& chosen = chosen_[d];
    return chosen ? chosen->front() : 0;
  }

  std::size_t axis_of(const std::string& key) const {
    auto axis = std::ranges::find_if(axes_, [&](const Axis& a) { return a.is_called(key); });
    if (axis == axes_.end()) axis = std::ranges::find_if(axes_, [&](const Axis& a) { return a.knows(key); });
    if (axis != axes_.end()) return static_cast<std::size_t>(axis - axes_.begin());
    std::vector<std::string> known;
    for (const Axis& a : axes_) {
      known.push_back(a.name());
      for (const Variable* list : a.lists()) {
        if (list != a.coordinate()) known.emplace_back(base_name(list->name));
      }
    }
    throw InputError(fmt::format("{} is neither a dimension of {} nor a list along one{}", table::shown(key),
                                 variable_.title(), suggestion(key, known)));
  }

  Naming naming(const std::string& key) const {
    const std::size_t d = axis_of(key);
    if (d == rank_) throw InputError("the series of a ragged array can be chosen only with where; sweep over that");
    return {d, axes_[d].names(key), chosen_[d].value_or(indices_below(axes_[d].size()))};
  }

  void narrow(std::size_t d, const Indices& indices) {
    Indices both;
    std::ranges::set_intersection(chosen_[d].value_or(indices), indices, std::back_inserter(both));
    if (both.empty()) throw InputError(fmt::format("where: no {} meets all of the conditions", axes_[d].name()));
    chosen_[d] = std::move(both);
  }

  /// CF's ragged arrays keep many stations along one dimension, with each sample's station or each station's count.
  void add_ragged_axis() {
    if (rank_ != 1 || variable_.dimensions.front().name.empty()) return;
    const Dimension& samples = variable_.dimensions.front();
    const std::vector<const Variable*> others = neighbours(file_, variable_);
    for (const Variable* other : others) {
      if (other->dimensions.size() != 1 || other->type == Type::text) continue;
      std::optional<Dimension> stations;
      if (other->attribute("sample_dimension").text == base_name(samples.name)) stations = other->dimensions.front();
      if (const std::string& name = other->attribute("instance_dimension").text;
          !name.empty() && lies_along(*other, samples)) {
        for (const Variable* holder : others) {
          for (const Dimension& dimension : holder->dimensions) {
            if (base_name(dimension.name) == name) stations = dimension;
          }
        }
      }
      if (!stations) continue;
      ragged_ = other;
      axes_.emplace_back(file_, variable_, *stations, std::string(base_name(stations->name)));
      return;
    }
  }

  Indices rows_of(std::size_t station, const std::optional<Indices>& among) const {
    std::vector<std::string> notes;
    const std::vector<double> numbers = read_values(file_, *ragged_, Slab::whole(*ragged_), notes);
    const bool indexed = ragged_->attributes.contains("instance_dimension");
    double first = 0;
    for (std::size_t i = 0; !indexed && i < station; ++i) first += numbers[i] > 0 ? numbers[i] : 0;
    Indices rows;
    for (std::size_t row = 0; row < axes_.front().size(); ++row) {
      const double offset = static_cast<double>(row) - first;
      const bool own =
          indexed ? numbers[row] == static_cast<double>(station) : offset >= 0 && offset < numbers[station];
      if (own && (!among || std::ranges::binary_search(*among, row))) rows.push_back(row);
    }
    return rows;
  }

  /// 2 for a dimension that is time, 1 for one that only has times along it, and else 0.
  int evidence_of_time(std::size_t d, const Variable* named) const {
    const Axis& axis = axes_[d];
    const bool by_chance = axis.dimension().name.empty() && axis.size() < least_times &&
                           std::ranges::any_of(axes_, [&](const Axis& other) { return other.size() > axis.size(); });
    if (by_chance) return 0;
    if (named != nullptr) return lies_along(*named, axis.dimension()) ? 2 : 0;
    if (is_time_name(axis.name()) || (axis.coordinate() != nullptr && is_time(*axis.coordinate()))) return 2;
    return std::ranges::any_of(axis.lists(), [](const Variable* list) { return is_time(*list); }) ? 1 : 0;
  }

  /// Tables have their series in columns. NumPy's are as often rows, so that a wide array of its is ambiguous.
  bool is_table() const {
    return rank_ == 2 && (variable_.format == Format::hdf5 ||
                          (variable_.format == Format::npy && axes_[0].size() >= axes_[1].size()));
  }

  std::size_t find_along(std::size_t number, const std::string& time) const {
    for (std::size_t d = 0; d < rank_; ++d) {
      if (!time.empty() && axes_[d].is_called(time)) return d;
    }
    const Variable* named = time.empty() ? nullptr : file_.find(time);
    if (named != nullptr &&
        std::ranges::none_of(axes_, [&](const Axis& a) { return lies_along(*named, a.dimension()); }))
      named = nullptr;  // times in several dimensions do not say which of them is meant
    Indices candidates = indices_below(rank_);
    const auto keep_best = [&](auto score) {
      const auto best = score(std::ranges::max(candidates, {}, score));
      std::erase_if(candidates, [&](std::size_t d) { return score(d) < best; });
    };
    const auto is_open = [&](std::size_t d) { return count_of(d) > 1; };
    if (lowercase(time) == "none") keep_best(is_open);
    keep_best([&](std::size_t d) { return evidence_of_time(d, named); });
    keep_best(is_open);

    const std::size_t first = candidates.front();
    if (!is_open(first)) refuse_single_time(first);
    if (candidates.size() == 1 || (number > 0 && is_table())) return first;
    const std::size_t longest = std::ranges::max(candidates, {}, [&](std::size_t d) { return count_of(d); });
    throw InputError(fmt::format("{}, and it is not clear which dimension is time; for a series along {}, {}", shape(),
                                 axes_[longest].name(), advice(longest, number)));
  }

  void refuse_single_time(std::size_t time) const {
    for (std::size_t d = 0; d < rank_; ++d) {
      if (count_of(d) <= 1) continue;
      throw InputError(
          fmt::format("{}, and a series runs along {}, of which only one place is left; to run along {} "
                      "instead, set time to {}",
                      shape(), axes_[time].name(), axes_[d].name(), axes_[d].name()));
    }
  }

  void choose_by_number(std::size_t along, std::size_t number) {
    if (rank_ == 1 && number == 1) return;
    if (rank_ == 2 && number <= axes_[1 - along].size()) return narrow(1 - along, {number - 1});
    const std::string way = rank_ > 2 ? "; " + advice(along, number) : "";
    throw InputError(fmt::format("{}, and so no series number {}{}", shape(), number, way));
  }

  void require_one_series(std::size_t along) const {
    for (std::size_t d = 0; d < axes_.size(); ++d) {
      if (d != along && count_of(d) != 1) {
        throw InputError(
            fmt::format("{}, and holds several series along {}; {}", shape(), axes_[along].name(), advice(along, 0)));
      }
    }
  }

  /// Such as "variable 'x' has the shape 500 x 3 (time, station)".
  std::string shape() const {
    const auto own = std::span(axes_).first(rank_);
    return fmt::format("{} has the shape {} ({})", variable_.title(), fmt::join(mapped(own, &Axis::size), " x "),
                       fmt::join(mapped(own, &Axis::name), ", "));
  }

  std::string advice(std::size_t along, std::size_t number) const {
    std::vector<std::string> settings;
    for (std::size_t d = 0; d < axes_.size(); ++d) {
      if (d != along && axes_[d].size() > 1) settings.push_back(axes_[d].name() + ": " + axes_[d].label(first_of(d)));
    }
    const bool numbered = number == 0 && along == 0 && is_table();
    const std::string column = variable_.format == Format::npy ? "1" : table::shown(variable_.name + ":1");
    return fmt::format("{}choose one with where, as in where: {{{}}}{}",
                       number > 0 ? "leave the number out of column, and " : "", fmt::join(settings, ", "),
                       numbered ? ", or set column to " + column : "");
  }

  ArrayFile& file_;
  const Variable& variable_;
  std::size_t rank_;
  std::vector<Axis> axes_;  ///< the variable's dimensions, and then the stations of a ragged array
  std::vector<std::optional<Indices>> chosen_;
  const Variable* ragged_ = nullptr;
};

}  // namespace

Slab Selection::slab() const {
  Slab line{position, std::vector<std::size_t>(position.size(), 1)};
  line.count[along] = dimension().size;
  return line;
}

Selection select(ArrayFile& file, const Variable& variable, std::size_t number, const table::Request& request) {
  if (variable.dimensions.empty()) throw InputError(variable.title() + " is a single value, and no series");
  if (std::ranges::count(variable.dimensions, std::size_t{0}, &Dimension::size) > 0)
    throw InputError(variable.title() + " has no values");
  return Selector(file, variable).select(number, request);
}

std::optional<Selection> select_beside(const Selection& series, const Variable& other) {
  Selection selection{&other, other.dimensions.size(), {}, series.rows, other.title()};
  const std::vector<Dimension>& known = series.variable->dimensions;
  if (std::ranges::equal(other.dimensions, known, same))
    return Selection{&other, series.along, series.position, series.rows, other.title()};
  for (const Dimension& dimension : other.dimensions) {
    const auto shared =
        dimension.name.empty() ? known.end() : std::ranges::find(known, dimension.name, &Dimension::name);
    const bool along = selection.along == other.dimensions.size() && same(dimension, series.dimension());
    if (!along && dimension.size != 1 && (shared == known.end() || shared->size != dimension.size)) return std::nullopt;
    if (along) selection.along = selection.position.size();
    selection.position.push_back(along || dimension.size == 1 ? 0 : series.position[shared - known.begin()]);
  }
  return selection.along < other.dimensions.size() ? std::optional(selection) : std::nullopt;
}

}  // namespace longtau::formats
