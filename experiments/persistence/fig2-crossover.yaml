# Czechowski, Symmetry 17(2), 287 (2025), Figure 2: a finite memory looks like a long one up to a crossover.
title: "Figure 2: the crossover grows with the order of persistence"
seed: 2
replicas: 32
sweep:
  # The paper lets p = q fall from 0.8 to 0.5 but gives no formula; this is the cubic of its later examples.
  # With no drift or diffusion given, a = 0 and b = 1: a free walk.
  walk:
    order 1: {model: {type: langevin, dt: 1, length: 1e6, persistence: {order: 1, p: 0.8}}}
    order 4: {model: {type: langevin, dt: 1, length: 1e6, persistence: {order: 4, p: 0.8 - 0.3*((k-1)/(K-1))^3}}}
    order 7: {model: {type: langevin, dt: 1, length: 1e6, persistence: {order: 7, p: 0.8 - 0.3*((k-1)/(K-1))^3}}}
    fBm: {model: {type: fbm, hurst: 0.8, length: 1e6}}
analyses:
  dfa: {order: 2, fit: [10, 100]}
  dfa1: {type: dfa, order: 1, fit: [10, 100]}
  far: {type: dfa, order: 2, fit: [1000, 1e5]}
expect:
  dfa_hurst: {label: published, value: 0.8, within: 0.06}   # a line drawn beside the data, not a fit
  far_hurst: {label: published, value: [0.5, 0.5, 0.5, 0.8], within: 0.03}
  dfa_crossover:                                            # read by eye in the paper, so within a factor of 2
    label: published
    cases:
      - {when: {walk: order 1}, value: 100, above: 50, below: 200}
      - {when: {walk: order 7}, value: 500, above: 250, below: 1000}
  growth:
    label: the crossover grows with the order
    of: dfa_crossover
    when: {walk: [order 4, order 7]}
    other: {walk: previous}
    above: other + 3*sqrt(error^2 + other_error^2)
