opgen: 1
op: While
description: Runs the subgraph body again and again, for as long as the subgraph cond holds.
graph_only: true
inputs:
  - {name: input, dtypes: all, kind: dynamic, description: The values before the first iteration.}
outputs:
  - {name: output, dtypes: all, kind: dynamic, description: The values after the last iteration.}
subgraphs:
  - {name: cond, description: Tells from the current values whether to go on.}
  - {name: body, description: Computes the next values from the current ones.}
attrs:
  - {name: parallel_iterations, type: int, default: 10, description: How many iterations may run at once.}
