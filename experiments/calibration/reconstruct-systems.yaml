title: Reconstruction of systems that the method was not developed on
seed: 702
replicas: 10
model: {type: langevin, length: 2e6, burn_in: 1e4}
sweep:
  system:
    lopsided:  # nine kicks in ten go up
      model: {drift: -2*y, persistence: {order: 1, p: 0.9, q: 0.1}}
    displaced:  # the well is at 2, and the asymmetry pushes the series back to about 0
      model: {drift: 2 - y, persistence: {order: 3, p: [0.35, 0.4, 0.35, 0.4], q: [0.65, 0.6, 0.65, 0.6]}}
    double_well:
      model: {drift: 2*y - y^3, diffusion: 1.5, persistence: {order: 4, p: 0.75 - 0.02*k, q: 0.7 - 0.02*k}}
    saturating:
      model:
        drift: -3*tanh(y) + 0.5*sin(2*y)
        diffusion: 0.6 + 0.4*exp(-y^2)
        persistence: {order: 5, p: 0.55 + 0.2*exp(-k/4), q: 0.55}
    rough_table:  # neighbouring patterns have nothing in common
      model: {drift: -y, persistence: {order: 7, p: 0.6 + 0.2*sin(k^2), q: 0.5 + 0.2*cos(k^2)}}
    ninth_order:
      model: {drift: 1 - exp(y), persistence: {order: 9, p: 0.7 - 0.3*sqrt(k/K), q: 0.8 - 0.4*k/K}}
    alternating:  # antipersistence, far from zero and with another time step
      model:
        drift: 0.5*(1000 - y)
        diffusion: y/4000
        dt: 0.1
        start: 1000
        persistence: {order: 2, p: [0.3, 0.2], q: [0.35, 0.4]}
analyses:
  reconstruct: {}
