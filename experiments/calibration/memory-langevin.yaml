title: Verdicts of memory on Langevin models with persistence of finite range
seed: 2
replicas: 100
model:
  type: langevin
  dt: 0.01
  persistence: {order: 7}
sweep:
  model.length: [2^13, 2^16, 2^19]
  system:
    free: {model.drift: 0}
    M1: {model.preset: M1}
    M2: {model.preset: M2}
    M3: {model.preset: M3}
  form:
    none: {model.persistence.p: 0.5}
    eq10: {model.persistence.p: 0.9 - 1.6e-6*(k-1)^3}
    eq11: {model.persistence.p: 0.7 - 8e-7*(k-1)^3}
    eq12: {model.persistence.p: 0.8 - 1.2e-6*(k-1)^3, model.persistence.q: 1 - p}
    eq13: {model.persistence.p: 0.7 - 8e-7*(k-1)^3, model.persistence.q: 1 - p}
    eq14: {model.persistence.p: 0.6 - 4e-7*(k-1)^3, model.persistence.q: 1 - p}
    eq15: {model.persistence.p: 0.9 - 1.6e-6*(k-1)^3, model.persistence.q: 0.6 - 4e-7*(k-1)^3}
    eq17: {model.persistence.p: 0.9 - 1.6e-6*(k-1)^3, model.persistence.q: 0.3 + 8e-7*(k-1)^3}
analyses:
  memory: {compare: true}
