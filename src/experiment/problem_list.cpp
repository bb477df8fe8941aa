#include "experiment/problem_list.hpp"

#include <fmt/core.h>

namespace longtau {
namespace {

/// A range can be wrong in a thousand slightly different ways.
constexpr std::size_t most_in_one_place = 8;
constexpr std::size_t most_in_all = 200;

}  // namespace

ProblemList::Entry* ProblemList::entry_for(const Problem& problem) {
  AtLocation& place = places_[{problem.where.file, problem.where.line, problem.where.column}];
  for (Entry& entry : place.entries) {
    if (entry.problem.message == problem.message) return &entry;
  }
  place.more = place.entries.size() == most_in_one_place;
  return place.more ? nullptr : &place.entries.emplace_back(Entry{problem});
}

void ProblemList::add(const Problems& problems) {
  for (const Problem& problem : problems) entry_for(problem);
}

void ProblemList::add_point(const Problems& problems, const std::function<std::string()>& label) {
  ++points_;
  for (const Problem& problem : problems) {
    if (Entry* entry = entry_for(problem); entry != nullptr && entry->points++ == 0) entry->label = label();
  }
}

void ProblemList::throw_if_any() const {
  Problems all;
  for (const auto& [key, place] : places_) {
    for (const Entry& entry : place.entries) {
      all.push_back(entry.problem);
      if (entry.points == 0 || entry.points >= points_) continue;
      all.back().message += fmt::format(" ({}at {})", entry.points > 1 ? "first " : "", entry.label);
    }
    if (place.more) all.push_back({all.back().where, "and more like these"});
  }
  if (const std::size_t count = all.size(); count > most_in_all) {
    all.resize(most_in_all);
    all.push_back({{}, fmt::format("and {} more problems", count - most_in_all)});
  }
  if (!all.empty()) throw InputError(std::move(all));
}

}  // namespace longtau
