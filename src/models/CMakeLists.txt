longtau_layer(models USES numerics methods table hdf5)
longtau_register(models
  data
)
