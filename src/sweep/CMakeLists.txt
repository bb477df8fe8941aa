longtau_layer(sweep USES engine experiment hdf5 journal LINKS Threads::Threads)
