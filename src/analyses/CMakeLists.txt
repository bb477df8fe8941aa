longtau_layer(analyses USES numerics methods)
longtau_register(analyses
  moments
  series
  dfa
  mfdfa
  adfa
  pdf
  psd
  patterns
  drift_diffusion
  whittle
  reconstruct
  acf
  bursts
  memory
  dcca
)
