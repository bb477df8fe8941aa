# A first sweep, in a few seconds: noise with a known Hurst index, measured in three ways and compared with theory.
title: Fractional noise, measured three ways
seed: 1
replicas: 32
model: {type: fbm, length: 2^20}
sweep:
  model.hurst: {from: 0.3, to: 0.9, step: 0.2}
analyses:
  dfa: {order: 2, fit: [100, 1e4]}
  psd: {of: increments, fit: [1e-4, 1e-2]}
  patterns: {order: 1}
expect:
  dfa_hurst: {value: hurst, within: 0.01}
  psd_slope: {value: 1 - 2*hurst, within: 0.03}
  # How often a step has the sign of the one before.
  patterns_mean: {value: 1/2 + asin(2^(2*hurst - 1) - 1)/pi, within: 0.005}
