longtau_layer(experiment USES engine yaml hdf5 LINKS Threads::Threads)
