op: Everything
inputs:
  - {name: xs, dtypes: [bf16], kind: dynamic}
  - {name: x, dtypes: [fp32]}
  - {name: bias, dtypes: [bool], kind: optional}
  - {name: axes, dtypes: [int64], value_depend: true}
outputs: [{name: ys, dtypes: [bf16], kind: dynamic}, {name: z, dtypes: [int8]}]
attrs: [{name: a, type: float, default: 1}, {name: c, type: list_int, default: [1, 2]}]
