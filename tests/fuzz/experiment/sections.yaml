model: {type: toy, level: 2}
analyses: {meter: {order: 2}, b: {type: meter, fit: [1, 2]}}
sweep: {model.level: [1, 2, 4], form: {a: {model.memory: {p: 0.7}}, b: {seed: 2}}}
overrides: [{when: {level: {from: 2}, form: a}, set: {model.sigma: 0.2}}]
report: {lines: form}
expect:
  e: {of: meter_slope, along: [form, level], value: {a: [1, ~, level], b: {2: 3}}, within: 2*error}
  g: {of: 2*b_slope, other: {level: previous}, cases: [{above: other}, {when: {form: b}, below: 1}]}
  meter_verdict: {one_of: [true]}
