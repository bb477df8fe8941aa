model: {type: toy, level: 2}
analyses: {meter: {order: 2}, b: {type: meter, fit: [1, 2]}}
x-a: &a {order: 3}
model.memory: {<<: *a}
sweep:
  seed: {from: 1, to: 3, step: 1}
  analyses.b.fit: {n: [1, 2], m: [2, 3]}
