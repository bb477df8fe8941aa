# For the program in extend.cpp. A stationary Gaussian series crosses its mean in a share acos(phi)/pi of its steps.
title: Crossings of an autoregression
replicas: 16
model: {type: ar1, length: 1e5}
sweep:
  model.phi: [-0.5, 0, 0.5, 0.9]
analyses:
  crossings: {}
  moments: {}
expect:
  crossings_rate: {value: acos(phi)/pi, within: 0.002}
  moments_std: {value: 1/sqrt(1 - phi^2), within: 0.01}
