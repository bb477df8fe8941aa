# Czechowski, Symmetry 17(2), 287 (2025), Figure 4 (Examples 1 and 2): DFA sees only the mean of p and q.
title: "Figure 4: DFA misses antisymmetric persistence"
seed: 4
replicas: 32
model: {type: langevin, dt: 0.01, length: 1e6}
sweep:
  example:
    asymmetric: {model.persistence: {order: 7, p: 0.9 - 1.6e-6*(k-1)^3, q: 0.6 - 4e-7*(k-1)^3}}   # Eqs. 3-4
    antisymmetric: {model.persistence: {order: 7, p: 0.2 + 1.2e-6*(k-1)^3, q: 1 - p}}             # Eqs. 5-6
analyses:
  dfa: {order: 2, fit: [10, 300]}
  far: {type: dfa, order: 2, fit: [1000, 1e5]}
  patterns: {order: 7}   # shows the memory that DFA misses
expect:
  dfa_hurst: {label: published, value: [0.686, 0.5], within: [0.01, 0.03]}   # the second is missed; see docs/reproduction.md
  far_hurst: {label: published, value: 0.5, within: 0.03}
  patterns_mean: {label: Eq. 19, value: [0.6865, 0.5], within: 4*error}
  patterns_symmetry_pvalue: {label: p(k) differs from q(k), below: 1e-6}
