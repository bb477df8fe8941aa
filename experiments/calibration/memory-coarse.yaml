title: Verdicts of memory on Markov events whose steps are too large to resolve
seed: 2
replicas: 25
model: {type: markov_events, length: 2^16}
sweep:
  model.type: [markov_events, nonlinear_events]
  model.hurst: [0.35, 0.5, 0.7, 0.95]
  model.sigma: [3e-3, 1e-2, 3e-2, 0.1]
analyses:
  counts: {type: memory, of: counts, compare: true}
  intervals: {type: memory, of: intervals, compare: true}
