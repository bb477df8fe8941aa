/// Reads the user's values into typed parameters, by walking their schema.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "longtau/fields.hpp"
#include "longtau/value.hpp"

namespace longtau {

/// The `parameters` of an experiment: named numbers for its formulas and numeric settings.
using Parameters = std::map<std::string, double>;

/// Works out a map of formulas, which may use each other in any order. What is wrong, such as an unknown name or a
/// cycle, goes to `problems`.
Parameters resolve_parameters(const Value& section, std::vector<Problem>& problems);

/// `value` with numbers in the place of the parameters in all its scalars.
Value with_parameters(Value value, const Parameters& parameters);

/// The schema of `params`, which points into them.
template <class Params>
Fields fields_of(Params& params) {
  Fields fields;
  params.describe(fields);
  return fields;
}

/// Text that is blamed on `where`.
Value scalar_at(const std::string& text, const Location& where);

/// Fills the members behind `fields` from the map `settings`, and adds to `problems` all that is wrong: unknown keys,
/// missing ones, wrong types and values out of range. `prefix` starts each key in messages ("model"), and `owner`
/// says whose keys they are ("model 'fbm'"). Keys in `ignored` belong to the caller.
void bind_fields(const Fields& fields, const Value& settings, const std::string& prefix, const std::string& owner,
                 std::vector<Problem>& problems, const std::vector<std::string>& ignored = {},
                 const Parameters& parameters = {});

/// The finite number that a scalar stands for, which may be a constant formula such as 2^24.
std::optional<double> to_number(const Value& value);

/// Most numbers that a range may stand for.
inline constexpr std::size_t max_range_size = 10'000'000;

/// Expands `{from, to, step}` (ends included, exact to the digits typed) or `{from, to, count}`, whose optional
/// `scale` is `linear` or `log`. Throws InputError, calling the range `name`.
std::vector<double> expand_range(const Value& written, const std::string& name, bool logarithmic = false);

/// What a field takes, such as "a number in (0, 1)".
std::string expectation_of(const Field& field);

/// What a field holds now, in canonical form; empty when it is not set.
std::string value_of(const Field& field);

/// A field of one of a group's items. A plain item takes the limits that were set on the group.
Field item_field(const Field& group, const Field& item);

}  // namespace longtau
