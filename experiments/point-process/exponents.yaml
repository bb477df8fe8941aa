# Kononovicius, Kazakevicius and Kaulakys, Chaos, Solitons & Fractals 162, 112508 (2022), Figures 1-4, at the paper's
# sizes and fit ranges. Slopes are signed: walls_slope is alpha, counts_slope is -lambda and psd_slope is -beta.
title: "Figures 1 to 4: three point processes with the same power laws"
seed: 1
replicas: 64
model: {type: fractional_events, sigma: 1e-4, length: 2^24}
sweep:
  model.type: [fractional_events, markov_events, nonlinear_events]
  model.hurst: {from: 0.35, to: 0.95, step: 0.05}
analyses:
  walls: {type: pdf, of: intervals, fold: true, scale: log, fit: [10^-3.5, 0.1]}
  counts: {type: pdf, of: counts, scale: log, fit: [10, 100]}
  psd: {fit: [10^-5.3, 10^-3.3]}
overrides:
  - when: {model.type: fractional_events, model.hurst: [0.35, 0.4]}
    set: {model.sigma: 1e-3}
  - when: {model.type: fractional_events, model.hurst: [0.9, 0.95]}
    set: {model.length: 2^26}
  - when: {model.type: nonlinear_events}
    set: {model.length: 2^25, analyses.counts.fit: [10, 10^2.5], analyses.psd.fit: [1e-7, 10^-4.5]}
  - when: {model.type: nonlinear_events, model.hurst: 0.35}
    set:
      model.sigma: 1e-3
      analyses.counts.fit: [10, 10^1.5]
      analyses.psd.fit: [10^-4.5, 10^-3.5]
      analyses.walls.fit: null   # steps this long jump over the range; alpha is in nonlinear-walls.yaml
  # More replicas where the paper's 64 left us far from the published value. --set replicas=64 undoes this.
  - {when: {model.type: fractional_events, model.hurst: 0.45}, set: {replicas: 512}}
  - {when: {model.type: markov_events, model.hurst: 0.4}, set: {replicas: 256}}
  - {when: {model.type: nonlinear_events, model.hurst: [0.85, 0.9, 0.95]}, set: {replicas: 256}}
expect:
  # Some of these are missed: the formulas for beta are limits, which the paper's ranges do not reach at high H.
  # docs/reproduction.md goes through the misses.
  alpha:
    label: theory
    of: walls_slope
    when: {type: [fractional_events, markov_events]}
    value: 1/hurst - 2
    within: 0.12
  alpha_nonlinear:   # H = 0.35 is in nonlinear-walls.yaml
    label: theory
    of: walls_slope
    when: {type: nonlinear_events, hurst: [0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95]}
    value: 1/hurst - 2
    within: 0.12
  lambda: {label: theory, of: counts_slope, value: -(1/hurst + 1), within: 0.2}
  beta_fractional: {label: theory, of: psd_slope, when: {type: fractional_events}, value: hurst - 3/2, within: 0.08}
  beta_markov: {label: theory, of: psd_slope, when: {type: markov_events}, value: -(1/hurst + 1)/3, within: 0.08}
  beta_nonlinear:
    label: theory
    of: psd_slope
    when: {type: nonlinear_events}
    value: -1 + 4/3*(hurst - 1/2) - 2/3*(hurst - 1/2)^2
    within: 0.08
  # The authors' own fits, from github.com/akononovicius/fractional-point-process (public domain).
  alpha_published:
    label: published
    of: walls_slope
    within: 0.12
    along: [type, hurst]
    value:
      fractional_events: [0.8335, 0.4808, 0.149, 0.069, -0.1743, -0.2898, -0.4666,
                          -0.5599, -0.6447, -0.7005, -0.7702, -0.8606, -0.9944]
      markov_events: [0.9168, 0.5998, 0.2751, 0.0817, -0.1691, -0.3757, -0.4067,
                      -0.504, -0.6205, -0.771, -0.78, -0.8154, -0.9914]
      nonlinear_events: [null, 0.5461, 0.2452, 0.0006, -0.1518, -0.2681, -0.4388,
                         -0.6056, -0.6538, -0.7311, -0.8137, -0.9079, -0.8804]
  lambda_published:
    label: published
    of: counts_slope
    within: 0.2
    along: [type, hurst]
    value:
      fractional_events: [-3.7275, -3.3187, -3.3322, -2.9433, -2.7726, -2.6737, -2.5349,
                          -2.508, -2.4312, -2.3768, -2.3153, -2.2006, -2.1285]
      markov_events: [-3.8021, -3.4594, -3.3002, -3.025, -2.7987, -2.6996, -2.5868,
                      -2.4968, -2.3745, -2.3599, -2.1611, -2.1795, -2.075]
      nonlinear_events: [-3.8227, -3.3431, -3.2103, -2.9818, -2.807, -2.6917, -2.5665,
                         -2.4872, -2.4289, -2.2535, -2.1949, -2.1343, -2.069]
  beta_published:
    label: published
    of: psd_slope
    within: 0.08
    along: [type, hurst]
    value:
      fractional_events: [-1.1854, -1.1249, -1.0646, -1.0075, -0.9227, -0.8683, -0.8285,
                          -0.772, -0.7181, -0.6682, -0.607, -0.5829, -0.5772]
      markov_events: [-1.2824, -1.1353, -1.0742, -0.9903, -0.9443, -0.9035, -0.8551,
                      -0.8215, -0.8161, -0.7672, -0.7511, -0.7626, -0.7656]
      nonlinear_events: [-1.077, -1.1286, -1.0938, -1.017, -0.947, -0.908, -0.8608,
                         -0.7875, -0.7392, -0.7221, -0.6838, -0.6076, -0.636]
