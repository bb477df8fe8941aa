/// How this process was started: the cores that it was granted, and the ranks that it joins.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "sweep/link.hpp"

namespace longtau {

struct Launch {
  /// The processes that were started together; 0 if only MPI can tell.
  long tasks = 1;
  /// Whether a launcher has prepared for MPI between them.
  bool connected = false;
  bool one_node = false;
};

Launch find_launch();

/// Null for a process alone: starting MPI would then cost half a second. Call it once, on the main thread; destroying
/// the link waits for the other ranks and ends MPI.
///
/// `task` names what this process was asked to do, in parts that are empty where it has no opinion. Throws InputError
/// if a part differs from that of rank 0, which would do its own task alone, or if this is one of several tasks that
/// cannot reach each other, as under plain `srun`.
std::unique_ptr<Link> join_ranks(const std::vector<std::string>& task);

/// The cores that this process should use as one of `ranks`: those that SLURM granted, and otherwise one for a rank and
/// all that are allowed for a process alone.
std::size_t granted_cores(std::size_t ranks);

/// mpirun binds a rank to one core unless told otherwise. If that is too few for `threads`, this frees the calling
/// thread, and those that it starts, to run wherever mpirun itself may.
void unbind_for(std::size_t threads);

/// Whether SLURM has started this job before.
bool requeued();

}  // namespace longtau
