op: MeanOver
inputs: [{name: x}, {name: axes, dtypes: [int32, int64], value_depend: true}]
outputs: [{name: y}]
attrs: [{name: keep, type: int, default: 0}]
formula: y = mean(x * x, axis=axes, keepdims=keep)
