title: Verdicts of memory on event counts
seed: 2
replicas: 100
model:
  type: markov_events
  sigma: 1e-4
  length: 2^21    # windows; the mean interval is about 1/2, so about 2^22 events
sweep:
  model.type: [fractional_events, markov_events, nonlinear_events]
  model.hurst: {from: 0.35, to: 0.95, step: 0.05}
overrides:
  - when: {model.type: fractional_events, model.hurst: [0.35, 0.4]}
    set: {model.sigma: 1e-3}
  - when: {model.type: nonlinear_events, model.hurst: 0.35}
    set: {model.sigma: 1e-3}
analyses:
  memory: {of: counts, compare: true}
