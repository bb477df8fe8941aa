/// The names that experiments may use, with their schemas and factories.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "longtau/analysis.hpp"
#include "longtau/error.hpp"
#include "longtau/fields.hpp"
#include "longtau/model.hpp"

namespace longtau {

/// A model or an analysis that can be made by name.
template <class Product, class... Context>
struct Entry {
  /// Default parameters: `fields` points into them, and `build` makes the product from what they then hold.
  struct Form {
    Fields fields;
    std::function<std::shared_ptr<const Product>(const Context&...)> build;
  };

  std::string name;
  std::string summary;
  std::function<Form()> blank;
  Reads reads = Reads::first;
  /// Part of every job's identity, so that sums from different algorithms are never mixed.
  int revision = 1;

  template <class T>
  static Entry of() {
    Entry entry{std::string(T::name), std::string(T::summary), [] {
                  auto params = std::make_shared<typename T::Params>();
                  Form form;
                  params->describe(form.fields);
                  form.build = [params](const Context&... context) { return std::make_shared<T>(*params, context...); };
                  return form;
                }};
    if constexpr (requires { T::reads; }) entry.reads = T::reads;
    if constexpr (requires { T::revision; }) entry.revision = T::revision;
    return entry;
  }
};
using ModelEntry = Entry<Model>;
using AnalysisEntry = Entry<Analysis, Channel>;

/// A plain value. Start from standard_catalogue() and add your own entries.
///
/// A type T needs static `name` and `summary` strings and a `Params` struct with `describe(Fields&)`. It may have a
/// static `revision`, to be raised whenever its numbers change, and for an analysis a static `reads`.
struct Catalogue {
  std::vector<ModelEntry> models;
  std::vector<AnalysisEntry> analyses;

  /// T derives from Model and is constructed from its Params.
  template <class T>
  void add_model() {
    models.push_back(ModelEntry::of<T>());
  }
  /// T derives from Analysis and is constructed from its Params and a Channel.
  template <class T>
  void add_analysis() {
    analyses.push_back(AnalysisEntry::of<T>());
  }
};

/// Every model and analysis that longtau comes with.
Catalogue standard_catalogue();

}  // namespace longtau
