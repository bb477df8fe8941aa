# Czechowski, Symmetry 17(2), 287 (2025), Figure 5 (Example 3): asymmetric kicks hold a particle up the side of a well.
# To draw the well too: longtau report fig5-well.h5 --draw 'well_density:potential / 40=x^2/80'
title: "Figure 5: antisymmetric persistence moves a particle off the bottom of the well"
seed: 5
replicas: 32
model:
  type: langevin
  drift: -y
  diffusion: 1
  dt: 0.01
  length: 1e6
  burn_in: 1e4
  persistence: {order: 7}
sweep:
  persistence:
    symmetric: {model.persistence.p: 0.8 - 1.2e-6*(k-1)^3, model.persistence.q: p}
    antisymmetric: {model.persistence.p: 0.2 + 1.2e-6*(k-1)^3, model.persistence.q: 1 - p}   # Eqs. 5-6
analyses:
  series: {length: 2e4}
  well: {type: pdf, bins: 100}
  moments: {}
expect:
  moments_mean: {label: published, value: [0, -3.56], within: 0.02}
