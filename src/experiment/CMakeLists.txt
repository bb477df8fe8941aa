longtau_layer(experiment USES engine yaml LINKS Threads::Threads)
