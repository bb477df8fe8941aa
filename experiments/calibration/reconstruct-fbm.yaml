title: The test of fit on fractional Brownian motion, which follows the model only at H = 1/2
seed: 705
replicas: 40
model: {type: fbm}
sweep:
  model.hurst: [0.3, 0.5, 0.55, 0.7, 0.9]
  model.length: [1e4, 1e5]
analyses:
  reconstruct: {}
