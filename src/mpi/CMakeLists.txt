# The C interface is enough, and is the same in every MPI.
find_package(MPI REQUIRED COMPONENTS C)
longtau_layer(mpi USES sweep LINKS MPI::MPI_C)
target_compile_definitions(longtau_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
