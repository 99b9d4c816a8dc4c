# For merged_along.py: a folder of experimental/, a formula in its tensors' names, and one case. The dtype is fp16
# unless given. `integers` are the tensors that are int32 beside it, where the formula does not show that.
- name: gather_elements_v3
  formula: &elements y = take_along_axis(x, index, dim)
  shapes: &square {x: [2048, 2048], index: [2048, 2048]}
  attrs: {dim: 1}
- {name: gather_elements_v3, formula: *elements, shapes: *square, attrs: {dim: 0}}
- name: index_fill
  formula: y = index_copy(x, indices, value[0], dim)
  shapes: {x: [2048, 2048], indices: [256], value: [1]}
  attrs: {dim: 0}
- name: scatterupdate_v2
  formula: output = index_copy(input, indices, updates, 0)
  shapes: {input: [16384, 256], indices: [2048], updates: [2048, 256]}
- name: onehot
  formula: z = where(x[..., None] == arange(depth), 1, 0)
  dtype: int32
  shapes: {x: [65536]}
  attrs: {depth: 64}
- name: bincount
  formula: bins = index_add(full(4096, 0), array, 1)
  dtype: int32
  shapes: {array: [4194304]}
- name: nll_loss
  formula: y = -mean(take_along_axis(x, target[:, None], 1), axis=None); total_weight = full(1, 1.0 * size(target))
  shapes: {x: [16384, 256], target: [16384]}
- name: cross_entropy_grad
  formula: grad_input = softmax(logits, 1) - (target[:, None] == arange(logits.shape[1]))
  integers: [target]
  shapes: {logits: [2048, 2048], target: [2048]}
- name: sort_with_index
  formula: order = argsort(x, -1); y = take_along_axis(x, order, -1); sorted_index = take_along_axis(index, order, -1)
  integers: [index, sorted_index]
  shapes: *square
