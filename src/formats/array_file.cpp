#include "formats/array_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/lists.hpp"
#include "core/memory.hpp"
#include "longtau/error.hpp"
#include "table/cells.hpp"

namespace longtau::formats {

const Attribute& Variable::attribute(std::string_view key) const {
  static const Attribute none;
  const auto found = attributes.find(key);
  return found == attributes.end() ? none : found->second;
}

std::string Variable::title() const {
  if (format == Format::npy) return "the array";
  return (format == Format::netcdf ? "variable " : "dataset ") + table::shown(name);
}

Slab Slab::whole(const Variable& variable) {
  return {std::vector<std::size_t>(variable.dimensions.size(), 0), mapped(variable.dimensions, &Dimension::size)};
}

std::size_t Slab::size() const {
  double size = 1;
  for (const std::size_t length : count) size *= static_cast<double>(length);
  if (!(size * sizeof(double) <= memory_limit()))
    throw InputError(fmt::format("an array of {:.3g} values does not fit in memory", size));
  return static_cast<std::size_t>(size);
}

const Variable* ArrayFile::find(std::string_view name) const {
  if (name.starts_with('/')) name.remove_prefix(1);
  const auto found = std::ranges::find(variables_, name, &Variable::name);
  return found == variables_.end() ? nullptr : &*found;
}

}  // namespace longtau::formats
