longtau_layer(analyses USES numerics)
longtau_register(analyses
)
