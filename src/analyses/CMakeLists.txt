longtau_layer(analyses USES numerics methods)
longtau_register(analyses
  whittle
  acf
  bursts
)
