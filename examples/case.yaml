opgen: 1
op: Case
description: Runs one of several subgraphs, chosen by an index.
graph_only: true
inputs:
  - {name: branch_index, dtypes: [int32], description: Which subgraph to run.}
  - {name: input, dtypes: all, kind: dynamic, description: The inputs of the chosen subgraph.}
outputs:
  - {name: output, dtypes: all, kind: dynamic, description: The outputs of the chosen subgraph.}
subgraphs:
  - {name: branches, kind: dynamic, description: The subgraphs to choose from.}
