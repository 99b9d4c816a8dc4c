op: ForeachAxpy
inputs: [{name: x, kind: dynamic}, {name: z, kind: dynamic}, {name: alpha, shape: [1]}]
outputs: [{name: x, kind: dynamic}]
formula: x = x + alpha * z
