/// Between Python's objects and the core's settings, results and catalogue.
#pragma once

#include <pybind11/pybind11.h>

#include <memory>

#include "longtau/catalogue.hpp"
#include "longtau/result.hpp"
#include "longtau/value.hpp"

namespace longtau::python {

/// A memoryview of doubles becomes an Array, which is valid while `object` lives. Throws InputError for what no
/// experiment file could hold.
Value to_value(pybind11::handle object);

/// Users' files may hold bytes that are not UTF-8.
pybind11::str to_str(const std::string& text);

/// An array that keeps `owner` alive, and copies nothing.
pybind11::object array_over(const double* numbers, const std::vector<std::size_t>& shape,
                            std::shared_ptr<const void> owner);

/// A copy: a float or a str, or an array of them.
pybind11::object values_of(const Variable& variable);

/// The attributes, the axes, and for each variable its name, dimensions, values and attributes.
pybind11::tuple parts_of(const Result& result);
/// Throws InputError if the parts do not have the layout of a result.
Result result_from(const pybind11::tuple& parts);

/// The names of the "models", the "steps" and the "analyses".
pybind11::dict names_in(const Catalogue& catalogue);

/// The summary of a model or an analysis; the name, type, default and necessity of each parameter; and the tables of
/// its parameters and its outputs, as `longtau list` prints them.
pybind11::tuple describe_entry(const Catalogue& catalogue, const std::string& name);

}  // namespace longtau::python
