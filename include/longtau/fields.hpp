/// Parameter schemas. Validation, help, the reference pages and the identity of a job all walk the same fields.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace longtau {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// `[from, to]` in an experiment file; `from` lies below `to`.
struct Interval {
  double from = 0;
  double to = 0;
};

/// The numbers that a parameter may take.
struct Bounds {
  double low = -infinity;
  double high = infinity;
  bool low_included = false;
  bool high_included = false;
};
constexpr Bounds open(double low, double high) { return {low, high, false, false}; }
constexpr Bounds closed(double low, double high) { return {low, high, true, true}; }
constexpr Bounds above(double low) { return open(low, infinity); }
constexpr Bounds at_least(double low) { return {low, infinity, true, false}; }

/// Numbers given as a list, or as `{from, to}` with a `step` or a `count`. Empty when not given.
using Numbers = std::vector<double>;

/// A table given as a number, a list or a formula in its index. Both members are empty when it is not given.
struct Table {
  std::string formula;
  std::vector<double> list;
};

/// One parameter: its name, the member that holds it (whose initial value is the default) and its limits.
struct Field {
  using Target = std::variant<double*, std::optional<double>*, std::int64_t*, std::optional<std::int64_t>*, bool*,
                              std::string*, std::optional<Interval>*, Numbers*, Table*>;

  std::string name;  ///< dotted for a nested key, as in "persistence.order"
  Target target;
  std::string help;
  Bounds bounds;
  std::vector<std::string> choices;
  std::vector<std::string> variables;
  bool is_required = false;
  bool is_path = false;
  bool is_logarithmic = false;
  bool is_summary_only = false;

  Field& within(Bounds limits);
  /// Text that must be one of these, in any letter case.
  Field& one_of(std::vector<std::string> words);
  /// Text or a Table that is a formula in these variables.
  Field& formula_in(std::vector<std::string> names);
  Field& required();
  /// Text that names a file, relative to the file it is written in. Identity comes from Model::fingerprint().
  Field& path();
  /// Numbers whose `count` is spread evenly in the logarithm.
  Field& logarithmic();
  /// Used only to turn sums into results, so changing it needs no new simulation.
  Field& summary_only();
};

/// The schema of one model or analysis, filled in by its `Params::describe(Fields&)`.
class Fields {
 public:
  template <class T>
  Field& add(std::string name, T& member, std::string help) {
    Field& field = fields_.emplace_back();
    field.name = std::move(name);
    field.target = &member;
    field.help = std::move(help);
    return field;
  }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

 private:
  std::vector<Field> fields_;
};

}  // namespace longtau
