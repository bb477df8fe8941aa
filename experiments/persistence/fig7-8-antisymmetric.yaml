# Czechowski, Symmetry 17(2), 287 (2025), Figures 7 and 8: the standard reconstruction under antisymmetric persistence.
title: "Figures 7 and 8: antisymmetric persistence shifts the reconstructed drift"
seed: 7
replicas: 32
model: {type: langevin, dt: 0.01, length: 2e6, burn_in: 1e4, persistence: {order: 7, q: 1 - p}}
sweep:
  model.preset: [M1, M2, M3]
  form:   # from weak to strong
    none: {model.persistence.p: 0.5}
    eq14: {model.persistence.p: 0.6 - 4e-7*(k-1)^3}
    eq13: {model.persistence.p: 0.7 - 8e-7*(k-1)^3}
    eq12: {model.persistence.p: 0.8 - 1.2e-6*(k-1)^3}
analyses:
  standard: {type: drift_diffusion, min_count: 1e4}   # of 6.4e7 steps; sparser bins are only noise
  moments: {}
  dfa: {order: 2, fit: [10, 300]}
expect:
  shifted:
    label: a larger p(1) moves the drift further
    of: standard_zero
    other: {form: previous}
    above: other + 3*sqrt(error^2 + other_error^2)
  diffusion:
    label: the diffusion is worse than without persistence
    of: standard_diffusion_rms
    other: {form: none}
    above: other + 3*sqrt(error^2 + other_error^2)
  slightly:
    label: but far better than the drift
    of: standard_diffusion_rms / standard_drift_rms
    when: {form: [eq12, eq13, eq14]}
    below: 0.2
  # This holds only below the relaxation time of the well, which the steeper wells of M2 and M3 bring into the range.
  dfa_hurst: {label: published, when: {preset: M1}, value: 0.5, within: 0.05}
