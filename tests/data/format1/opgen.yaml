# yaml-language-server: $schema=.opgen/schema.json
# After editing this, run `opgen update`.
opgen: 1
op: ScaledCustom
socs: [ascend910b]
inputs:
- name: x
  dtypes: [fp16]
outputs:
- name: y
  dtypes: [fp16]
attrs:
- {name: alpha, type: float, default: 2}
broadcast: false
formula: y = alpha * x
tiling:
  style: macro
