longtau_layer(models USES numerics)
longtau_register(models
)
