opgen: 1
op: If
description: Runs one of two subgraphs, chosen by a condition.
graph_only: true
inputs:
  - {name: cond, dtypes: all, value_depend: true, description: The condition.}
  - {name: input, dtypes: all, kind: dynamic, description: The inputs of the chosen subgraph.}
outputs:
  - {name: output, dtypes: all, kind: dynamic, description: The outputs of the chosen subgraph.}
subgraphs:
  - {name: then_branch, description: Runs if the condition holds.}
  - {name: else_branch, description: Runs if it does not.}
