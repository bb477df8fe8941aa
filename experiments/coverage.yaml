# Are the error bars honest? The same measurement under many seeds: about 95% of the intervals should hold the long-run
# value. scripts/compare.py coverage counts them.
title: The same three exponents under 400 seeds
replicas: 32
model: {type: markov_events, hurst: 0.6, sigma: 3e-3, length: 2^17}
sweep:
  seed: {from: 0, to: 400, step: 1}
overrides:
  - {when: {seed: 0}, set: {replicas: 8192}}   # the long-run value
analyses:
  dfa: {fit: [100, 1e4]}
  psd: {fit: [1e-4, 1e-2]}
  walls: {type: pdf, of: intervals, fold: true, scale: log, fit: [0.01, 0.1]}
