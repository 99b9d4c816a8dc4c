# Entries with views, or with several outputs of unlike shapes. operators.yaml explains the keys. Libraries differ in
# the attributes of these operators, so someone else's of the same name is never taken to mean the formula here.

# Parts of a tensor
slice: {about: A box of a tensor., formula: "y = slice(x, offsets, sizes)", dtypes: moved, attrs: {offsets: &list {type: list_int}, sizes: *list}}
strided_slice:
  about: A slice with steps, as TensorFlow has it.
  formula: y = strided_slice(x, begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
  dtypes: moved
  attrs: {begin: *list, end: *list, strides: *list, begin_mask: 0, end_mask: 0, ellipsis_mask: 0, shrink_axis_mask: 0, new_axis_mask: 0}
split:
  about: Equal parts along an axis.
  formula: y = split(x, num_split, axis=dim)
  dtypes: moved
  outputs: &parts [{name: y, kind: dynamic}]
  attrs: {num_split: 2, dim: 0}
split_v: {about: Parts of given sizes along an axis., formula: "y = split_with_sizes(x, size_splits, axis=dim)", dtypes: moved, outputs: *parts, attrs: {size_splits: *list, dim: 0}}
unpack: {about: The slices along an axis., formula: "y = unstack(x, axis=dim)", dtypes: moved, outputs: *parts, attrs: {dim: 0}, aliases: [unstack, unbind]}
diag_part: {about: The diagonal of each matrix., formula: "y = diagonal(x, 0, -2, -1)", dtypes: moved}
trace: {about: The sum of each matrix's diagonal., formula: "y = trace(x, 0, -2, -1)", dtypes: number}
tril: {about: The lower triangle of each matrix., formula: "y = tril(x, diagonal)", dtypes: any, attrs: {diagonal: 0}}
triu: {about: The upper triangle of each matrix., formula: "y = triu(x, diagonal)", dtypes: any, attrs: {diagonal: 0}}

# The same elements in another order
transpose: {about: Permutes the axes., formula: "y = transpose(x, perm)", dtypes: moved, attrs: {perm: *list}, aliases: [permute]}
flip: {about: Reverses axes., formula: "y = flip(x, dims)", dtypes: moved, attrs: {dims: &last {type: list_int, default: [-1]}}, aliases: [reverse]}
roll: {about: "Shifts along axes, and wraps around.", formula: "y = roll(x, shifts, dims)", dtypes: moved, attrs: {shifts: {type: list_int, default: [1]}, dims: *last}}
depth_to_space:
  about: Moves blocks of channels into the height and width of an NCHW tensor.
  formula: |
    n, c, h, w = x.shape
    area = block_size * block_size
    dcr = transpose(reshape(x, (n, block_size, block_size, c // area, h, w)), (0, 3, 4, 1, 5, 2))
    crd = transpose(reshape(x, (n, c // area, block_size, block_size, h, w)), (0, 1, 4, 2, 5, 3))
    y = reshape(dcr if mode == "DCR" else crd, (n, c // area, h * block_size, w * block_size))
  dtypes: moved
  attrs: {block_size: &block {type: int, default: 2, range: [1, 1024]}, mode: {type: string, default: DCR, choices: [DCR, CRD]}}
space_to_depth:
  about: Moves blocks of the height and width of an NCHW tensor into its channels.
  formula: |
    n, c, h, w = x.shape
    area = block_size * block_size
    blocks = reshape(x, (n, c, h // block_size, block_size, w // block_size, block_size))
    y = reshape(transpose(blocks, (0, 3, 5, 1, 2, 4)), (n, c * area, h // block_size, w // block_size))
  dtypes: moved
  attrs: {block_size: *block}

# Larger tensors
concat: {about: Joins tensors along an axis., formula: "y = concatenate(x, axis=dim)", dtypes: moved, inputs: &items [{name: x, kind: dynamic}], attrs: {dim: 0}, aliases: [cat, concatenate]}
pack: {about: Joins tensors along a new axis., formula: "y = stack(x, axis=dim)", dtypes: moved, inputs: *items, attrs: {dim: 0}, aliases: [stack]}
pad:
  about: Adds margins.
  formula: y = pad(x, paddings, mode, constant_values=constant_value)
  dtypes: any
  attrs: {paddings: *list, mode: {type: string, default: constant, choices: [constant, edge, reflect]}, constant_value: 0.0}
tile: {about: Repeats a tensor along its axes., formula: "y = tile(x, multiples)", dtypes: moved, attrs: {multiples: *list}}
repeat_interleave: {about: Repeats each slice along an axis., formula: "y = repeat(x, repeats, axis=dim)", dtypes: moved, attrs: {repeats: 2, dim: -1}}
broadcast_to: {about: Broadcasts to a shape., formula: "y = broadcast_to(x, shape)", dtypes: moved, attrs: {shape: *list}}
diag: {about: A matrix with this diagonal., formula: "y = where(eye(x.shape[-1]), x[..., None], False)", dtypes: any, aliases: [diag_embed]}
eye: {about: Identity matrices in the input's shape., formula: "y = broadcast_to(eye(x.shape[-2], x.shape[-1]), x.shape)", dtypes: any}
range:
  about: Evenly spaced integers.
  formula: y = start + delta * cast(arange(size(arange(start, limit, delta))), "int64")
  dtypes: number
  default: [int32]
  inputs:
    - {name: start, dtypes: [int64], value_depend: true}
    - {name: limit, dtypes: [int64], value_depend: true}
    - {name: delta, dtypes: [int64], value_depend: true}
  aliases: [arange]

# Gates and embeddings
swi_glu: {about: "SiLU of one half, times the other.", formula: "a, b = split(x, 2, axis=dim)\ny = silu(a) * b", attrs: {dim: -1}}
ge_glu: {about: "GELU of one half, times the other.", formula: "a, b = split(x, 2, axis=dim)\ny = gelu(a) * b", attrs: {dim: -1}}
rotary_embedding:
  about: Rotary position embedding, which pairs the two halves of the last axis.
  formula: |
    x1, x2 = split(x, 2, axis=-1)
    cos1, cos2 = split(cos, 2, axis=-1)
    sin1, sin2 = split(sin, 2, axis=-1)
    y = concatenate([x1 * cos1 - x2 * sin1, x2 * cos2 + x1 * sin2], axis=-1)
  aliases: [rotary_position_embedding, rotary_mul, rope]

# Normalisation
group_norm:
  about: Normalises groups of channels.
  formula: |
    channels = (num_groups, x.shape[1] // num_groups, 1)
    groups = reshape(x, (x.shape[0], *channels[:2], prod(x.shape[2:])))
    mean = mean(groups, axis=(2, 3), keepdims=True)
    rstd = rsqrt(mean(square(groups - mean), axis=(2, 3), keepdims=True) + epsilon)
    y = reshape((groups - mean) * rstd * reshape(gamma, channels) + reshape(beta, channels), x.shape)
  inputs: &channels [x, &gamma {name: gamma, shape: &each ["x.shape[1]"]}, &beta {name: beta, shape: *each}]
  attrs: {num_groups: {type: int, default: 2, range: [1, .inf]}, epsilon: &epsilon {type: float, default: 1.0e-5, range: [0, 1]}}
instance_norm:
  about: Normalises each channel of each sample.
  formula: |
    planes = reshape(x, (*x.shape[:2], x.shape[2] * prod(x.shape[3:])))
    mean = mean(planes, axis=2, keepdims=True)
    rstd = rsqrt(mean(square(planes - mean), axis=2, keepdims=True) + epsilon)
    y = reshape((planes - mean) * rstd * gamma[:, None] + beta[:, None], x.shape)
  inputs: *channels
  attrs: {epsilon: *epsilon}
batch_norm:
  about: Normalises each channel by the statistics of the batch, as in training.
  formula: |
    planes = reshape(x, (*x.shape[:2], prod(x.shape[2:])))
    mean = mean(planes, axis=(0, 2))
    variance = mean(square(planes - mean[:, None]), axis=(0, 2))
    scale = rsqrt(variance + epsilon) * gamma
    y = reshape((planes - mean[:, None]) * scale[:, None] + beta[:, None], x.shape)
  inputs: *channels
  outputs: [y, {name: mean, dtypes: [float32]}, {name: variance, dtypes: [float32]}]
  attrs: {epsilon: *epsilon}
add_rms_norm:
  about: Root mean square normalisation of a sum.
  formula: |
    x = x1 + x2
    rstd = rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon)
    y = x * rstd * gamma
  inputs: [x1, x2, {name: gamma, shape: ["x1.shape[-1]"]}]
  outputs: [y, {name: rstd, dtypes: [float32]}, x]
  attrs: {epsilon: {type: float, default: 1.0e-6, range: [0, 1]}}
dynamic_quant:
  about: Quantises each row to int8 by its largest value.
  formula: |
    scale = max(max(abs(x), axis=-1), 1e-12) / 127
    y = round(x / (max(max(abs(x), axis=-1, keepdims=True), 1e-12) / 127))
  outputs: [{name: y, dtypes: [int8]}, {name: scale, dtypes: [float32]}]

# Pooling
max_pool1d:
  about: The maximum of each window along the last axis.
  formula: |
    padded = pad(x, (0, 0) * (x.ndim - 1) + (padding, padding), constant_values=-inf) if padding else x
    y = max(sliding_window_view(padded, kernel_size, axis=-1)[..., ::stride, :], axis=-1)
  attrs: &windows {kernel_size: *block, stride: *block, padding: {type: int, default: 0, range: [0, 512]}}
avg_pool1d:
  about: The mean of each window along the last axis.
  formula: |
    padded = pad(x, (0, 0) * (x.ndim - 1) + (padding, padding)) if padding else x
    y = mean(sliding_window_view(padded, kernel_size, axis=-1)[..., ::stride, :], axis=-1)
  attrs: *windows
max_pool2d:
  about: The maximum of each window over the last two axes.
  formula: |
    padded = pad(x, (0, 0) * (x.ndim - 2) + (padding,) * 4, constant_values=-inf) if padding else x
    windows = sliding_window_view(padded, (kernel_size, kernel_size), axis=(-2, -1))
    y = max(windows[..., ::stride, ::stride, :, :], axis=(-2, -1))
  attrs: *windows
  aliases: [max_pool]
avg_pool2d:
  about: The mean of each window over the last two axes.
  formula: |
    padded = pad(x, (0, 0) * (x.ndim - 2) + (padding,) * 4) if padding else x
    windows = sliding_window_view(padded, (kernel_size, kernel_size), axis=(-2, -1))
    y = mean(windows[..., ::stride, ::stride, :, :], axis=(-2, -1))
  attrs: *windows
  aliases: [avg_pool]
