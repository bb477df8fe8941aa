/// Decides what a run may keep of an existing output and its journal, and take over from other results.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sweep/remaining_work.hpp"

namespace longtau {

struct Reopened {
  /// Holds only what the experiment asks for.
  std::unique_ptr<Store> store;
  /// For this run to note in the journal.
  Manifest manifest;
};

/// Throws InputError unless a run may write to `output` and to the journal beside it.
void check_sweep_output(const std::string& output, std::vector<std::string> inputs);

/// The caller holds the OutputLock. Throws InputError if stored work cannot be read or would be dropped, unless the
/// options allow for that.
Reopened reopen(const std::string& output, const KeyedExperiment& keyed, const Catalogue& catalogue,
                const SweepOptions& options);

/// Sentences that name the differences, or none if the experiment keeps all that is stored. What is left of a point
/// that failed is no result, so mending that point is allowed: its entries are then discarded. With `published_only`,
/// work that has not reached the result file is no loss either, and is set aside.
std::vector<std::string> find_losses(const KeyedExperiment& keyed, const Catalogue& catalogue, Store& store,
                                     bool published_only);

/// A result and its journal, for reading. Throws InputError if there is neither, or if their sums cannot be used.
std::unique_ptr<Store> open_source(const std::string& path);

/// Copies to `store` what the experiment asks for and still lacks, and nothing else. Returns whether `source` holds
/// anything that the experiment asks for.
bool take_jobs(Store& source, const KeyedExperiment& keyed, Store& store);

}  // namespace longtau
