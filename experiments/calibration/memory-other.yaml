title: Verdicts of memory on models that it was not developed on
seed: 2
replicas: 100
model: {length: 2^20}
sweep:
  system:
    power_law_flat: {model.type: power_law_events, model.gamma: 0.5, model.mu: 0.5, model.sigma: 1e-3}
    power_law_steep: {model.type: power_law_events, model.gamma: 1.5, model.mu: 1, model.sigma: 1e-3}
    markov_slow: {model.type: markov_events, model.hurst: 0.7, model.sigma: 1e-5}
    markov_fast: {model.type: markov_events, model.hurst: 0.7, model.sigma: 1e-2}
    markov_wide_window: {model.type: markov_events, model.hurst: 0.7, model.sigma: 1e-4, model.window: 16, model.length: 2^16}
    nonlinear_narrow_window: {model.type: nonlinear_events, model.hurst: 0.7, model.sigma: 1e-3, model.window: 0.3}
    double_well: {model.type: langevin, model.drift: y - y^3, model.diffusion: 0.1, model.dt: 0.01}
    periodic_wells: {model.type: langevin, model.drift: -sin(y), model.diffusion: 1.5, model.dt: 0.01}
    heavy_tailed_diffusion: {model.type: langevin, model.drift: 0.5*y^2, model.diffusion: y^3, model.dt: 1e-4, model.start: 2, model.walls: [1, 100]}
    fractional_slow: {model.type: fractional_events, model.hurst: 0.7, model.sigma: 1e-5}
    fractional_fast: {model.type: fractional_events, model.hurst: 0.7, model.sigma: 1e-3}
    fractional_faster: {model.type: fractional_events, model.hurst: 0.7, model.sigma: 1e-2}
    fractional_rough: {model.type: fractional_events, model.hurst: 0.25, model.sigma: 3e-3}
    fractional_wide_window: {model.type: fractional_events, model.hurst: 0.7, model.sigma: 1e-4, model.window: 16, model.length: 2^16}
    fractional_narrow_window: {model.type: fractional_events, model.hurst: 0.7, model.sigma: 1e-4, model.window: 0.3}
analyses:
  memory: {compare: true}
