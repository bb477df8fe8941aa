// The variables of an array file, as the columns of a table.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "core/lists.hpp"
#include "core/text.hpp"
#include "formats/conventions.hpp"
#include "formats/coordinates.hpp"
#include "formats/input.hpp"
#include "formats/stack.hpp"
#include "formats/time_axis.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "table/headings.hpp"
#include "table/labels.hpp"

namespace longtau::formats {
namespace {

using Variables = std::vector<const Variable*>;

/// Times may repeat or start again, which is then refused as in a table of text.
bool runs_one_way(std::span<const double> values) {
  constexpr std::size_t beyond_chance = 16;
  std::size_t rises = 0, falls = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    rises += values[i] > values[i - 1] ? 1 : 0;
    falls += values[i] < values[i - 1] ? 1 : 0;
  }
  return values.size() >= beyond_chance && std::max(rises, falls) > 1 + 10 * std::min(rises, falls);
}

[[noreturn]] void refuse(const ArrayFile& file, const std::string& cause) {
  constexpr std::size_t most = 40;
  std::string list;
  std::size_t count = 0;
  for (const Variable& variable : file.variables()) {
    if (variable.format == Format::npy)
      throw InputError(cause + "; the columns of a .npy file go by their numbers, from 1");
    if (variable.type != Type::text && ++count <= most) list += "\n  " + table::shown(variable.name);
  }
  if (count > most) list += fmt::format("\n  and {} more", count - most);
  throw InputError(count == 0 ? "holds no variable of numbers" : cause + ". The variables of numbers are:" + list);
}

/// Drops those that fail `test`, unless that leaves none.
template <class Test>
void prefer(Variables& variables, Test test) {
  if (std::ranges::any_of(variables, test)) std::erase_if(variables, [&](const Variable* v) { return !test(v); });
}

/// The one variable that does not merely describe others.
const Variable& only_series(const ArrayFile& file, const table::Request& request) {
  Variables candidates;
  std::set<std::string, std::less<>> describing{request.second, request.time, request.split, request.group};
  for (const auto& condition : request.where) describing.insert(condition.first);
  for (const Variable& variable : file.variables()) {
    if (variable.type != Type::text) candidates.push_back(&variable);
    for (const char* key : {"coordinates", "bounds", "climatology", "ancillary_variables"}) {
      for (const std::string& name : words_of(variable.attribute(key).text)) describing.insert(name);
    }
  }
  prefer(candidates, [](const Variable* v) { return !v->dimensions.empty(); });
  const std::size_t all = candidates.size();
  std::erase_if(candidates, [&](const Variable* v) {
    const bool describes = describing.contains(v->name) || describing.contains(base_name(v->name)) ||
                           is_coordinate(*v) || v->attributes.contains("cf_role") ||
                           v->attributes.contains("sample_dimension") || v->attributes.contains("instance_dimension");
    return all > 1 && (request.events ? !is_time(*v) : is_time(*v) || describes);
  });
  prefer(candidates, [&](const Variable* v) {
    return std::ranges::any_of(v->dimensions, [](const Dimension& d) { return is_time_name(base_name(d.name)); }) ||
           request.events;
  });
  if (candidates.size() != 1)
    refuse(file, "it is not clear which variable is meant; choose one with column or --column");
  return *candidates.front();
}

struct Reference {
  const Variable* variable;
  std::size_t number = 0;
};

/// "name", "name:3", or "3" where the one array has no name.
Reference look_up(const ArrayFile& file, const std::string& text) {
  Reference reference{file.find(text)};
  if (reference.variable != nullptr) return reference;
  const std::size_t colon = text.rfind(':');
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data() + (colon + 1), end, reference.number).ptr == end && reference.number > 0)
    reference.variable = file.find(colon == std::string::npos ? "" : text.substr(0, colon));
  if (reference.variable == nullptr) refuse(file, "there is no variable " + table::shown(text));
  return reference;
}

class Reader {
 public:
  Reader(ArrayFile& file, const table::Request& request) : file_(file), request_(request) {}

  table::Columns read() {
    if (request_.whole) throw InputError("its variables are read one by one");
    columns_.reading.one_series = lowercase(request_.group) == "none";
    columns_.reading.ages = request_.direction == table::Direction::backward;
    columns_.reading.may_sort = !request_.time.empty();
    const Reference first =
        request_.column.empty() ? Reference{&only_series(file_, request_)} : look_up(file_, request_.column);
    const Selection series = select(file_, *first.variable, first.number, request_);
    if (series.split || series.group) return read_many(series);
    if (!columns_.reading.one_series) find_suspects(series);
    read_one(series);
    return std::move(columns_);
  }

 private:
  void read_one(const Selection& series) {
    columns_.first = request_.events ? read_times(file_, series, request_, columns_.notes) : read_series(series);
    if (request_.events) set_direction(series);
    if (!request_.second.empty()) columns_.second = read_series(beside(series, look_up(file_, request_.second)));
    for (const auto& [naming, labels] :
         {std::pair(&series.split, &columns_.split), std::pair(&series.group, &columns_.group)}) {
      if (*naming) labels->codes = Stack::codes(series, **naming);
    }
    if (request_.events || lowercase(request_.time) == "none") return;

    if (const std::optional<Selection> time = request_.time.empty() ? found_time(series) : named_time(series)) {
      read_time(*time);
    } else if (request_.time.empty() && !stack_) {
      take_first_column(series);
    }
  }

  /// Lists beside the series whose names say that they tell several series apart.
  void find_suspects(const Selection& series) {
    const Axis axis(file_, *series.variable, series.dimension(), axis_name(*series.variable, series.along));
    for (const Variable* list : axis.lists()) {
      const std::string name(base_name(list->name));
      if (!list->holds_labels) list->holds_labels = table::Heading(name).is_label();
      if (!*list->holds_labels || is_coordinate(*list)) continue;
      table::Labels labels{list->title(), name, true};
      table::Dictionary dictionary;
      for (const std::string& value : series.kept(axis.names(list->name)))
        labels.codes.push_back(dictionary.code(value));
      labels.values = std::make_shared<const std::vector<std::string>>(std::move(dictionary.values()));
      columns_.suspects.push_back(std::move(labels));
    }
  }

  table::Columns read_many(const Selection& first) {
    Stack& stack = stack_.emplace(first, request_);
    const table::Reading reading = columns_.reading;
    for (std::size_t i = 0; i < stack.size(); ++i) {
      columns_ = {.reading = reading};
      read_one(stack.selection(i));
      stack.add(std::move(columns_));
    }
    return stack.finish();
  }

  table::Series read_series(const Selection& selection) {
    const Variable& variable = *selection.variable;
    if (variable.type == Type::text) refuse(file_, variable.title() + " holds text");
    std::vector<double> values =
        selection.kept(stack_ ? stack_->line(file_, selection, columns_.notes)
                              : read_values(file_, variable, selection.slab(), columns_.notes));
    // The user's mark is a decimal, which single precision has rounded.
    for (const std::string& word : request_.missing) {
      const std::optional<double> mark = table::read_number(word, table::Decimal::point);
      if (mark && variable.type == Type::real && variable.bytes == sizeof(float) && std::abs(*mark) < 0x1p128)
        std::ranges::replace(values, static_cast<double>(static_cast<float>(*mark)), not_a_number);
    }
    return {.name = selection.title,
            .values = std::move(values),
            .heading = std::string(base_name(variable.name)),
            .unit = variable.attribute("units").text};
  }

  void read_time(const Selection& time) {
    try {
      columns_.time = read_times(file_, time, request_, columns_.notes);
    } catch (const InputError& error) {
      if (time.variable->type != Type::text || !request_.time.empty()) throw;
      columns_.notes.push_back(fmt::format("The samples were taken as they come, since {}.", error.what()));
      return;
    }
    set_direction(time);
    drop_padding();
  }

  void set_direction(const Selection& time) {
    using table::Direction;
    columns_.reading.ages = request_.direction == Direction::unknown
                                ? is_age(*time.variable, request_.events ? columns_.first : columns_.time)
                                : request_.direction == Direction::backward;
  }

  /// A second series or the times: at the places of the first if it can be, and else chosen by itself.
  Selection beside(const Selection& series, const Reference& reference) const {
    if (reference.number == 0) {
      if (const auto selection = select_beside(series, *reference.variable)) return *selection;
      const auto is_long = [](const Dimension& dimension) { return dimension.size > 1; };
      if (std::ranges::count_if(reference.variable->dimensions, is_long) > 1) {
        throw InputError(fmt::format(
            "{} has dimensions that {} lacks; make it the first column, or add a number as in {}",
            reference.variable->title(), series.variable->title(), table::shown(reference.variable->name + ":1")));
      }
    }
    const bool twin = reference.variable == series.variable;
    const table::Request request{.time = twin ? axis_name(*series.variable, series.along) : request_.time};
    Selection selection = select(file_, *reference.variable, reference.number, request);
    if (selection.dimension().size != series.dimension().size) {
      throw InputError(fmt::format("{} has {} values, but {} has {}", selection.title, selection.dimension().size,
                                   series.title, series.dimension().size));
    }
    selection.rows = series.rows;
    return selection;
  }

  std::optional<Selection> named_time(const Selection& series) const {
    for (const Variable* other : neighbours(file_, *series.variable)) {
      if (base_name(other->name) == request_.time && file_.find(request_.time) == nullptr)
        return beside(series, {other});
    }
    const bool dimension = request_.time == axis_name(*series.variable, series.along);
    if (dimension && file_.find(request_.time) == nullptr) return std::nullopt;
    return beside(series, look_up(file_, request_.time));
  }

  /// The coordinate of the series' dimension if that is a time, or else the nearest times, or else the coordinate.
  std::optional<Selection> found_time(const Selection& series) {
    const auto is_own = [&](const Variable* v) {
      return v->type != Type::text && is_coordinate(*v) && v->dimensions.front().name == series.dimension().name;
    };
    Variables candidates = neighbours(file_, *series.variable);
    std::erase_if(candidates, [&](const Variable* v) { return !is_time(*v) && !is_own(v); });
    const Variables times = candidates;
    std::erase_if(candidates, [&](const Variable* v) { return !select_beside(series, *v); });
    if (candidates.empty()) {
      if (!times.empty() && series.dimension().name.empty()) {
        columns_.notes.push_back(fmt::format("The times in {} do not fit the shape of the series, and were not used.",
                                             times.front()->title()));
      }
      return std::nullopt;
    }
    prefer(candidates, [&](const Variable* v) {
      return std::ranges::count(v->dimensions, series.dimension().name, &Dimension::name) > 0;
    });
    prefer(candidates, [](const Variable* v) { return is_time(*v); });
    prefer(candidates, is_own);
    prefer(candidates, [nearest = group_name(candidates.front()->name)](const Variable* v) {
      return group_name(v->name) == nearest;
    });
    prefer(candidates, [](const Variable* v) { return v->type != Type::text; });
    if (candidates.size() > 1)
      columns_.notes.push_back(
          fmt::format("The times are those of {}; time names others.", candidates.front()->title()));
    return select_beside(series, *candidates.front());
  }

  /// A table saved as an array has no header to say that its first column is time.
  void take_first_column(const Selection& series) {
    if (series.position.size() != 2 || !series.dimension().name.empty() || series.position[1 - series.along] == 0)
      return;
    const Selection first = beside(series, {series.variable, 1});
    if (first.title == columns_.second.name) return;
    std::vector<std::string> notes;
    table::Series times = read_times(file_, first, request_, notes);
    if (!runs_one_way(times.values)) return;
    columns_.notes.push_back(fmt::format(
        "The values of {} run one way, and were taken as the times; set time to none if they are not.", first.title));
    columns_.time = std::move(times);
    set_direction(first);
  }

  /// Rows with neither a time nor a value were never written, or pad a short series to the length of the longest.
  void drop_padding() {
    const auto is_empty = [](const table::Series& series, std::size_t row) {
      return series.values.empty() || std::isnan(series.values[row]);
    };
    const auto is_written = [&](std::size_t row) {
      return !is_empty(columns_.time, row) || !is_empty(columns_.first, row) || !is_empty(columns_.second, row);
    };
    if (std::ranges::any_of(columns_.time.values, [](double time) { return std::isnan(time); }))
      columns_ = table::rows_of(columns_, indices_where(columns_.time.values.size(), is_written));
  }

  ArrayFile& file_;
  const table::Request& request_;
  table::Columns columns_;
  std::optional<Stack> stack_;
};

}  // namespace

table::Columns columns_of(ArrayFile& file, const table::Request& request) { return Reader(file, request).read(); }

}  // namespace longtau::formats
