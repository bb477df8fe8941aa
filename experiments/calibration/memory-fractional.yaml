title: Verdicts of memory on fractional Brownian motion, by length
seed: 2
replicas: 100
model: {type: fbm}
sweep:
  model.length: [2^12, 2^14, 2^16, 2^18]
  model.hurst: [0.1, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9]
analyses:
  memory: {compare: true}
