# Entries that work along an axis. operators.yaml explains the keys. As with those of staged.yaml, someone else's
# operator of the same name is never taken to mean the formula here.

# Reading at indices
gather:
  about: The slices at some indices along an axis.
  formula: y = take(x, indices, axis)
  dtypes: moved
  inputs: &indexed [x, &indices {name: indices, dtypes: [int32]}]
  attrs: &first {axis: 0}
gather_elements:
  about: One element along an axis for each index.
  formula: |
    at = axis % x.ndim
    box = slice(x, (0,) * x.ndim, indices.shape[:at] + (-1,) + indices.shape[at + 1:])
    y = take_along_axis(box, indices, axis)
  dtypes: moved
  inputs: *indexed
  attrs: *first
index_select: {about: The slices at a list of indices., formula: "y = take(x, ravel(indices), dim)", dtypes: moved, inputs: *indexed, attrs: &dim {dim: 0}}
embedding: {about: The rows of a table at some indices., formula: "y = take(weight, indices, 0)", inputs: [weight, *indices]}

# Writing at indices
embedding_dense_grad:
  about: The gradient of embedding's table.
  formula: |
    rows = where(indices == padding_idx, num_weights, indices) if padding_idx >= 0 else indices
    y = index_add(zeros((num_weights, dy.shape[-1])), ravel(rows), reshape(dy, (size(indices), dy.shape[-1])))
  inputs: [dy, *indices]
  attrs: {num_weights: &count {type: int, range: [1, .inf]}, padding_idx: -1}
  aliases: [embedding_grad]
scatter_elements:
  about: A copy with one element updated for each index.
  formula: y = scatter_elements(x, indices, updates, axis, reduction)
  dtypes: any
  inputs: &updated [x, *indices, updates]
  attrs: {axis: 0, reduction: {type: string, default: none, choices: [none, add, mul, max, min]}}
scatter_add: {about: A copy with one element added to for each index., formula: 'y = scatter_elements(x, indices, updates, dim, "add")', dtypes: number, inputs: *updated, attrs: *dim}
index_add:
  about: A copy with slices added at a list of indices.
  formula: y = index_add(x, indices, updates, dim)
  dtypes: number
  inputs: *updated
  attrs: *dim
index_fill: {about: A copy with the slices at a list of indices filled., formula: "y = index_copy(x, indices, value, dim)", dtypes: any, inputs: [x, *indices, {name: value, shape: [1]}], attrs: *dim}
unsorted_segment_sum:
  about: The sum of the slices with each number. A negative number drops its slice.
  formula: |
    rest = x.shape[segment_ids.ndim:]
    rows = ravel(where(segment_ids < 0, num_segments, segment_ids))
    y = index_add(full((num_segments, *rest), False), rows, reshape(x, (size(segment_ids), *rest)))
  dtypes: number
  inputs: [x, {name: segment_ids, dtypes: [int32]}]
  attrs: {num_segments: *count}
one_hot:
  about: A new last axis that marks each index.
  formula: y = where(indices[..., None] == arange(depth), on_value, off_value)
  dtypes: any
  inputs: [*indices]
  attrs: {depth: *count, on_value: 1.0, off_value: 0.0}
bincount:
  about: How often each of the first whole numbers occurs.
  formula: y = index_add(full(length, 0), ravel(where(x < 0, length, cast(x, "int32"))), 1)
  dtypes: small
  outputs: [{name: y, dtypes: [int32]}]
  attrs: {length: *count}

# Losses. The classes are along axis 1.
nll_loss:
  about: The negative log-likelihood of each target.
  formula: |
    counts = target != ignore_index
    loss = where(counts, -take_along_axis(x, target[:, None], axis=1)[:, 0], 0)
    total = sum(loss, axis=None)
    y = loss if reduction == "none" else total if reduction == "sum" else total / sum(counts, axis=None)
  inputs: &labelled [x, &target {name: target, dtypes: [int32]}]
  attrs: &loss {reduction: {type: string, default: mean, choices: [none, mean, sum]}, ignore_index: -100}
cross_entropy:
  about: The cross entropy of logits and class indices.
  formula: |
    counts = target != ignore_index
    top = max(x, axis=1, keepdims=True)
    gap = top - take_along_axis(x, target[:, None], axis=1)
    loss = where(counts, gap[:, 0] + log(sum(exp(x - top), axis=1)), 0)
    total = sum(loss, axis=None)
    y = loss if reduction == "none" else total if reduction == "sum" else total / sum(counts, axis=None)
  inputs: *labelled
  attrs: *loss
  aliases: [cross_entropy_loss]
cross_entropy_grad:
  about: The gradient of cross_entropy's logits.
  formula: |
    counts = target != ignore_index
    share = where(counts, dy / sum(counts, axis=None) if reduction == "mean" else dy, 0)
    classes = reshape(arange(x.shape[1]), (x.shape[1],) + (1,) * (x.ndim - 2))
    hit = where(target < 0, target + x.shape[1], target)[:, None] == classes
    dx = broadcast_to(share[:, None] * (softmax(x, 1) - hit), x.shape)
  inputs: [dy, x, *target]
  attrs: *loss
  aliases: [cross_entropy_loss_grad]

# Running totals
cumsum: {about: The running sum along an axis., formula: "y = cumsum(x, dim)", dtypes: number, attrs: &last {dim: -1}}
cumprod: {about: The running product along an axis., formula: "y = cumprod(x, dim)", dtypes: number, attrs: *last}
cummax: {about: The running maximum along an axis., formula: "y = cummax(x, dim)", dtypes: any, attrs: *last}
cummin: {about: The running minimum along an axis., formula: "y = cummin(x, dim)", dtypes: any, attrs: *last}

# Order
sort: {about: Sorts along an axis., formula: "y = sort(x, dim, descending=descending)", dtypes: any, attrs: &order {dim: -1, descending: false}}
argsort: {about: The indices that sort along an axis., formula: "y = argsort(x, dim, descending=descending)", dtypes: any, attrs: *order}
top_k:
  about: The largest or smallest elements along an axis, in order.
  formula: values, indices = topk(x, k, dim, largest)
  dtypes: any
  attrs: {k: &k {type: int, default: 1, range: [0, .inf]}, dim: -1, largest: true}
moe_gating_top_k_softmax:
  about: The largest probabilities of a softmax over experts, and their experts.
  formula: |
    top, expert_idx = topk(x, k)
    y = exp(top - top[..., :1]) / sum(exp(x - top[..., :1]), axis=-1, keepdims=True)
  outputs: [y, {name: expert_idx, dtypes: [int32]}]
  attrs: {k: {type: int, default: 1, range: [1, .inf]}}
  aliases: [softmax_top_k]
