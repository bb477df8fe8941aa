/// Decides what a run may keep of an existing output and its journal.
#pragma once

#include <memory>
#include <string>

#include "sweep/agenda.hpp"

namespace longtau {

struct Reopened {
  /// Holds only what the experiment asks for.
  std::unique_ptr<Store> store;
  /// For this run to note in the journal.
  Manifest manifest;
};

/// The caller holds the OutputLock. Without `overwrite`, throws InputError if the output is foreign or damaged, or if
/// the experiment would drop stored results.
Reopened reopen(const std::string& output, const Survey& survey, const Catalogue& catalogue, bool overwrite);

}  // namespace longtau
