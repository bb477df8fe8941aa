title: The test of fit on series with observation noise or skipped samples
seed: 704
replicas: 30
model:
  type: langevin
  preset: M1
  burn_in: 1e4
  persistence: {order: 7}
sweep:
  form:
    none: {model.persistence.p: 0.5, model.persistence.q: p}
    eq10: {model.persistence.p: 0.9 - 1.6e-6*(k-1)^3, model.persistence.q: p}
    eq12: {model.persistence.p: 0.8 - 1.2e-6*(k-1)^3, model.persistence.q: 1 - p}
    eq14: {model.persistence.p: 0.6 - 4e-7*(k-1)^3, model.persistence.q: 1 - p}
  model.length: [1e5, 2e6]
overrides:
  - {when: {model.length: 2e6}, set: {replicas: 12}}
analyses:
  noisy: {type: reconstruct, noise: 0.3}
  thinned: {type: reconstruct, thin: 5}
