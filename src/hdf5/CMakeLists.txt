find_package(HDF5 1.10.7 REQUIRED COMPONENTS C HL)
longtau_layer(hdf5 USES core LINKS hdf5::hdf5 hdf5::hdf5_hl)
