/// The whole command line as a function.
#pragma once

#include "longtau/catalogue.hpp"

namespace longtau {

/// Does what the `longtau` program does, with the models and analyses of `catalogue`, and returns the exit status.
/// A program whose main() ends in this call has every command, and runs under mpirun. It prints, and does not throw.
int run_cli(int argc, char** argv, const Catalogue& catalogue = standard_catalogue());

}  // namespace longtau
