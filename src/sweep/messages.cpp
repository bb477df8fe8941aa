#include "sweep/messages.hpp"

namespace longtau {
namespace {

// The structured bindings stop the build when a type gains a member that would otherwise not travel.

/// Lets an Archive, which checks the size of a list before allocating it, carry items that lack archive().
template <class T>
struct Carried {
  T item;
  void archive(Archive& a);
};

template <class T>
void transfer_list(Archive& a, std::vector<T>& items) {
  std::vector<Carried<T>> carried(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) carried[i].item = std::move(items[i]);
  a(carried);
  items.resize(carried.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = std::move(carried[i].item);
}

template <>
void Carried<Quantity>::archive(Archive& a) {
  auto& [name, label, dims, values, errors, text, panel, role, logarithmic, exact] = item;
  a(name, label, dims, values, errors, text, panel, role, logarithmic, exact);
}

void transfer(Archive& a, Record& record) {
  auto& [quantities, notes] = record;
  transfer_list(a, quantities);
  a(notes);
}

template <>
void Carried<AnalysisSummary>::archive(Archive& a) {
  auto& [name, type, channel, record, failure] = item;
  a(name, type, channel, failure);
  transfer(a, record);
}

template <>
void Carried<std::pair<std::string, double>>::archive(Archive& a) {
  a(item.first, item.second);
}

}  // namespace

void Report::archive(Archive& a) {
  a(id, kind, last, share, entry);
  if (kind != Kind::summary) return;
  auto& [steps, replicas, model, analyses, failure] = summary;
  a(type, steps, replicas, failure);
  transfer(a, model);
  transfer_list(a, analyses);
  std::vector<std::pair<std::string, double>> pairs(numbers.begin(), numbers.end());
  transfer_list(a, pairs);
  if (a.restoring()) numbers.insert(pairs.begin(), pairs.end());
}

}  // namespace longtau
