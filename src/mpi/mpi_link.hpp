/// Joins the other ranks when the program was started by an MPI launcher.
#pragma once

#include <memory>

#include "sweep/link.hpp"

namespace longtau {

/// Null without a launcher: starting MPI would then cost half a second. Throws InputError if this is one of several
/// tasks that cannot reach each other, as under plain `srun`. Call it once, on the main thread; destroying the link
/// waits for the other ranks and ends MPI.
std::unique_ptr<Link> join_ranks();

}  // namespace longtau
