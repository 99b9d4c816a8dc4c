op: Moments
inputs: [{name: a}, {name: b}, {name: c}, {name: d}, {name: f}, {name: g, kind: optional}]
outputs: [{name: total}, {name: a}]
formula: |
  t = a * b + c * d - (f if g is None else f * g)
  total = sum(t, axis=0, keepdims=True)
  a = t - total
