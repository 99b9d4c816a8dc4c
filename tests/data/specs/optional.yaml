op: ScaledSwish
socs: [ascend310b, ascend910b]
inputs:
  - {name: x, dtypes: [fp16, fp32]}
  - {name: bias, dtypes: [fp32, fp16], kind: optional}
  - {name: scale, dtypes: [fp32], scalar: true}
outputs: [{name: y, dtypes: [fp16, fp32]}]
attrs: [{name: beta, type: float, default: 1.0, range: [0, 4]}, {name: mode, type: string, default: a, choices: [a, b]}]
broadcast: true
formula: |
  t = x if bias is None else x + bias
  y = t * sigmoid(beta * t) * (scale if mode == "a" else 1)
tiling:
  buffers: 1
  max_cores: 8
  fields: [{name: own, type: uint32, value: 3}, {name: table, type: int64, length: 4, value: [1, 2]}]
