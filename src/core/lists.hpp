/// Lists that are made from other lists.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <vector>

namespace longtau {

/// What `function`, which may be a pointer to a member, gives for each item.
template <class Items, class Function>
auto mapped(const Items& items, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function&, decltype(*std::begin(items))>>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) results.push_back(std::invoke(function, item));
  return results;
}

inline std::vector<std::size_t> indices_below(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

template <class Test>
std::vector<std::size_t> indices_where(std::size_t count, Test test) {
  std::vector<std::size_t> indices = indices_below(count);
  std::erase_if(indices, std::not_fn(test));
  return indices;
}

}  // namespace longtau
