op: CastTo
inputs: [{name: x, dtypes: [fp16, fp16, int32]}]
outputs: [{name: y, dtypes: [fp32, bool, fp32], dtype_from: dst_type}]
attrs: [{name: dst_type, type: int}]
formula: y = x
