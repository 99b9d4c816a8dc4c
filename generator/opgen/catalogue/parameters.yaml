# What each tensor and attribute of an entry is, by its name. `gradients` and then `entries` take precedence.
inputs:
  x: The input tensor.
  x1: The first operand.
  x2: The second operand.
  condition: Chooses between the other two inputs.
  gamma: "The scale, one value for each position along the last axis."
  beta: "The shift, one value for each position along the last axis."
  value: "The factor, a tensor of one element."
  cos: The cosines of the angles.
  sin: The sines of the angles.
  indices: Positions along the axis. A negative one counts from the end, and one outside reads 0 and writes nothing.
  updates: The values to put at the indices.
  segment_ids: For each slice, the number of the sum that it goes to.
  a: The left matrix.
  b: The right matrix.
  bias: One value to add for each column.
  weight: The weights.
  scale: The factors of the result.
  offset: What is added to each column of the weights.
  query: "The queries, one in each row."
  key: "The keys, one in each row."
  start: The first value.
  limit: The values stop before this.
  delta: The step from one value to the next.
outputs:
  x: The sum of the two operands.
  c: The result.
  values: The chosen elements, in order.
  indices: Their positions along the axis.
  expert_idx: Their positions along the axis.
  scale: The step of each row's integers.
  variance: The variance of each channel.
  y: "The result, element by element."
  mean: The mean of each row.
  rstd: The reciprocal of each row's standard deviation.
attrs:
  axis: The axis to work along.
  num_weights: The number of rows in the table.
  padding_idx: "A row that gets no gradient, or -1."
  num_segments: The number of sums.
  depth: The length of the new axis.
  on_value: The value at each index.
  off_value: The value elsewhere.
  length: How many numbers are counted.
  ignore_index: A target that does not count.
  descending: Whether the largest comes first.
  largest: Whether the largest are chosen, or the smallest.
  k: How many are chosen.
  alpha: The scale of the negative part.
  rtol: The relative tolerance.
  atol: The absolute tolerance.
  equal_nan: Whether two NaNs count as close.
  negative_slope: The slope below zero.
  lambd: Half the width of the band that becomes zero.
  min_val: The lower bound.
  max_val: The upper bound.
  threshold: Values up to this are replaced.
  value: What replaces them.
  axes: The axes to reduce. An empty list means all.
  keep_dims: "Whether the reduced axes stay, with size 1."
  dim: The axis to work along.
  epsilon: "Added under the root, so that nothing is divided by zero."
  reduction: "How the errors are combined: not at all, by their mean or by their sum."
  offsets: Where the box starts on each axis.
  sizes: The size of the box on each axis. -1 goes to the end.
  begin: Where each slice starts.
  end: Where each slice stops.
  strides: The step of each slice.
  begin_mask: A bit for each slice that starts at the edge.
  end_mask: A bit for each slice that stops at the edge.
  ellipsis_mask: A bit for the item that stands for all other axes.
  shrink_axis_mask: A bit for each item that takes one index and drops its axis.
  new_axis_mask: A bit for each item that adds an axis of size 1.
  num_split: The number of parts.
  size_splits: The size of each part. One may be -1.
  diagonal: "The last diagonal that is kept: 0 is the main one, and those above it are positive."
  perm: "For each axis of the result, the input's axis that it is."
  dims: The axes to work along.
  shifts: How far to shift along each axis.
  block_size: The height and width of a block.
  mode: The order of the channels.
  paddings: "The widths before and after each axis, first axis first."
  constant_value: What a constant margin holds.
  multiples: The number of copies along each axis.
  repeats: The number of copies of each slice.
  shape: The shape of the result.
  num_groups: The number of groups that the channels form.
  kernel_size: The length of a window.
  stride: The step from one window to the next.
  padding: The margin on each side.
gradients:
  dy: The gradient of the forward output.
  x: The forward operator's input.
  y: The forward operator's output.
  dx: The gradient of the forward input.
entries:
  div: &div {x1: The dividend., x2: The divisor.}
  floor_div: *div
  floor_mod: *div
  truncate_mod: *div
  div_no_nan: *div
  sub: {x1: The minuend., x2: The subtrahend.}
  pow: {x1: The base., x2: The exponent.}
  lerp: {x1: The start., x2: The end., x3: "The weight: 0 gives the start, and 1 the end."}
  addcmul: {x1: The tensor that is added to., x2: The first factor., x3: The second factor.}
  addcdiv: {x1: The tensor that is added to., x2: The dividend., x3: The divisor.}
  axpy: {x1: The tensor that is added to., x2: The tensor that is scaled., alpha: The factor.}
  clip_by_value: {x1: The input tensor., x2: The lower bound., x3: The upper bound.}
  heaviside: {x1: The input tensor., x2: The result where the input is 0.}
  where: {x1: Taken where the condition holds., x2: Taken elsewhere.}
  add_n: {x: "The tensors to add, all of one shape."}
  zeros_like: &zeros_like {x: Only its shape is used.}
  ones_like: *zeros_like
  xlogy: {x1: The factor., x2: The argument of the logarithm.}
  atan2: {x1: The vertical coordinate., x2: The horizontal coordinate., y: "The angle, in radians."}
  sin: &sin {x: "The angle, in radians."}
  cos: *sin
  tan: *sin
  asin: &asin {y: "The angle, in radians."}
  acos: *asin
  atan: *asin
  left_shift: &left_shift {x1: The values to shift., x2: By how many bits.}
  right_shift: *left_shift
  prelu: {x1: The input tensor., x2: The slope below zero.}
  equal: &equal {y: True where the test holds.}
  not_equal: *equal
  less: *equal
  less_equal: *equal
  greater: *equal
  greater_equal: *equal
  is_nan: *equal
  is_inf: *equal
  is_finite: *equal
  is_close: {y: True where the test holds., x1: The values to test., x2: "The reference, which scales the relative tolerance."}
  reduce_sum: &reduce_sum {y: The result of the reduction.}
  reduce_mean: *reduce_sum
  reduce_max: *reduce_sum
  reduce_min: *reduce_sum
  reduce_prod: *reduce_sum
  log_sum_exp: *reduce_sum
  arg_max: &arg_max {y: The indices that were found.}
  arg_min: *arg_max
  softmax: {y: "The probabilities, which sum to 1 along the axis."}
  log_softmax: {y: The logarithms of the probabilities.}
  rms_norm: &rms_norm {y: The normalised tensor.}
  layer_norm: *rms_norm
  l2_loss: {y: The loss.}
  mse_loss: &mse_loss {y: The loss., x1: The prediction., x2: The target.}
  l1_loss: *mse_loss
  signbit: *equal
  reduce_any: *reduce_sum
  reduce_all: *reduce_sum
  complex: {x1: The real part., x2: The imaginary part.}
  polar: {x1: The size., x2: "The angle, in radians."}
  angle: *asin
  split: &parts {y: The parts.}
  split_v: *parts
  unpack: *parts
  concat: &joined {x: The tensors to join., y: The result.}
  pack: *joined
  pad: {y: The result., mode: How the margins are filled.}
  eye: {x: Only its shape is used., y: The result.}
  group_norm: &channels {y: The normalised tensor., gamma: "The scale, one value for each channel.", beta: "The shift, one value for each channel.", mean: The mean of each channel.}
  instance_norm: *channels
  batch_norm: *channels
  add_rms_norm: *rms_norm
  slice: &moved {y: The result.}
  strided_slice: *moved
  diag_part: *moved
  trace: *moved
  transpose: *moved
  flip: *moved
  roll: *moved
  depth_to_space: *moved
  space_to_depth: *moved
  tile: *moved
  repeat_interleave: *moved
  broadcast_to: *moved
  diag: *moved
  range: *moved
  swi_glu: *moved
  ge_glu: *moved
  rotary_embedding: *moved
  max_pool1d: *moved
  avg_pool1d: *moved
  max_pool2d: *moved
  avg_pool2d: *moved
  gather: *moved
  gather_elements: *moved
  index_select: *moved
  scatter_add: *moved
  index_add: *moved
  unsorted_segment_sum: *moved
  bincount: *moved
  cumsum: *moved
  cumprod: *moved
  cummax: *moved
  cummin: *moved
  sort: *moved
  argsort: *moved
  moe_gating_top_k_softmax: *moved
  embedding: {y: The result., weight: The table.}
  embedding_dense_grad: {y: The result.}
  scatter_elements: {y: The result., reduction: How an update is combined with what is there.}
  index_fill: {y: The result., value: "What to fill with, a tensor of one element."}
  one_hot: {y: The result., indices: Their positions along the axis.}
  nll_loss: &classes {y: The result., target: The class of each sample.}
  cross_entropy: *classes
  cross_entropy_grad: *classes
  batch_matmul: &matrices {y: The result., x1: The left matrix., x2: The right matrix.}
  quant_matmul: *matrices
  linear: *moved
  weight_quant_matmul: *moved
  conv2d: *moved
  depthwise_conv2d: *moved
  gemm: {y: The result., c: The tensor that is added to., alpha: The factor of the product., beta: The factor of c.}
  attention: {y: The result., value: "The values, one in each row.", scale: The factor of the scores.}
