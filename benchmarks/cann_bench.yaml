# Our formula for each task of cann-bench. The names of its tensors and attributes, and their dtypes, are read from the
# task. `dtype_attr` names an attribute that chooses an output's dtype, `example` gives shapes that opgen would not
# find, and `needs` says what a task with no formula lacks.

exp: |
  power = scale * x + shift
  y = exp(power * log(base) if base > 0 else power)
foreach_addcdiv_scalar: y = x1 + x2 / x3 * scalar
foreach_norm: y = max(abs(x), axis=None) if scalar == inf else sum(abs(x) ** scalar, axis=None) ** (1 / scalar)
gelu: y = x * sigmoid(sqrt(8 / pi) * (x + 0.044715 * x ** 3)) if approximate == "tanh" else gelu(x)
masked_scale: y = x * mask * scale
mish: y = mish(x)
sigmoid: y = sigmoid(x)
swi_glu: output = swi_glu(input, dim)

apply_adam_w: |
  mean = (beta1 * m + (1 - beta1) * grad) / (1 - beta1 ** step)
  spread = (beta2 * v + (1 - beta2) * grad * grad) / (1 - beta2 ** step)
  plain = mean / (sqrt(spread) + epsilon)
  y = var + (lr if maximize else -lr) * (plain + var * weight_decay if weight_decay != 0 else plain)
apply_rotary_pos_emb: |
  c = cos[..., None, :] if layout == 0 else cos[..., None, :, :]
  s = sin[..., None, :] if layout == 0 else sin[..., None, :, :]
  q1, q2 = split(query, 2, axis=-1)
  k1, k2 = split(key, 2, axis=-1)
  q3, q4, k3, k4 = query[..., ::2], query[..., 1::2], key[..., ::2], key[..., 1::2]
  query_out = (
      concatenate([q1 * c - q2 * s, q2 * c + q1 * s], axis=-1) if rotaryMode == "half"
      else reshape(stack([q3 * c - q4 * s, q4 * c + q3 * s], axis=-1), query.shape))
  key_out = (
      concatenate([k1 * c - k2 * s, k2 * c + k1 * s], axis=-1) if rotaryMode == "half"
      else reshape(stack([k3 * c - k4 * s, k4 * c + k3 * s], axis=-1), key.shape))
arg_max: indices = argmax(input, axis=dim, keepdims=keepdim)
cross_entropy_loss: loss = cross_entropy(input, target, reduction, ignore_index)
cummin: |
  values = cummin(input, dim)
  places = reshape(arange(input.shape[dim]), (-1,) + (1,) * (input.ndim - 1 - dim % input.ndim))
  indices = cummax(where(input == values or input != input, places, 0), dim)
dynamic_quant: |
  scale = max(max(abs(x), axis=-1), 1e-12) / 127
  y = round(x / (max(max(abs(x), axis=-1, keepdims=True), 1e-12) / 127))
gather: y = gather_elements(x, index, dim)
gcd: y = gcd(x1, x2)
grid_sampler_3d: {needs: "eight gathers at computed places, for three padding modes; it exceeds the stages and the UB"}
group_norm: y = group_norm(x, gamma, beta, num_groups, epsilon)
maximum: y = maximum(x1, x2)
resize_bilinear: |
  h, w = x.shape[2:]
  rows, cols = output_size[0], output_size[1]  # the cases with scale_factor fail, since sizes cannot come from floats
  # Places are fractions of integers, since fp32 could not hold them exactly enough.
  down = arange(rows) * (h - 1) if align_corners else max((2 * arange(rows) + 1) * h - rows, 0)
  across = arange(cols) * (w - 1) if align_corners else max((2 * arange(cols) + 1) * w - cols, 0)
  row_unit = max(rows - 1, 1) if align_corners else 2 * rows
  col_unit = max(cols - 1, 1) if align_corners else 2 * cols
  low, right = (down % row_unit / row_unit)[:, None], across % col_unit / col_unit
  band = take(x, down // row_unit, 2) * (1 - low) + take(x, min(down // row_unit + 1, h - 1), 2) * low
  y = take(band, across // col_unit, 3) * (1 - right) + take(band, min(across // col_unit + 1, w - 1), 3) * right
rms_norm: y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon) * gamma
scatter: |
  y = (
      scatter_elements(data, indices, updates, dim, "add") if reduce == "add"
      else scatter_elements(data, indices, updates, dim, "mul") if reduce == "multiply"
      else scatter_elements(data, indices, updates, dim, "min") if reduce == "amin"
      else scatter_elements(data, indices, updates, dim, "max") if reduce == "amax"
      else scatter_elements(data, indices, updates, dim, "none"))
softmax: y = softmax(x, dim)
unsorted_segment_sum: y = unsorted_segment_sum(data, segment_ids, num_segments)

adaptive_avg_pool_3d: |
  d, h, w = x.shape[2:]
  od, oh, ow = output_size[0], output_size[1], output_size[2]
  # A window has an index for each place that the longest may have. One past its end is outside the axis, and reads 0.
  d0, d1 = arange(od) * d // od, (arange(od) * d + d + od - 1) // od
  h0, h1 = arange(oh) * h // oh, (arange(oh) * h + h + oh - 1) // oh
  w0, w1 = arange(ow) * w // ow, (arange(ow) * w + w + ow - 1) // ow
  ds, hs, ws = d0[:, None] + arange(d // od + 2), h0[:, None] + arange(h // oh + 2), w0 + arange(w // ow + 2)[:, None]
  planes = sum(take(x, where(ds < d1[:, None], ds, d), 2), axis=3)
  lines = sum(take(planes, where(hs < h1[:, None], hs, h), 3), axis=4)
  y = sum(take(lines, where(ws < w1, ws, w), 4), axis=4) / ((d1 - d0)[:, None, None] * (h1 - h0)[:, None] * (w1 - w0))
add_rms_norm_dynamic_quant: |
  xOut = x1 + x2
  normal = xOut * gamma * rsqrt(mean(xOut * xOut, axis=-1, keepdims=True) + epsilon)
  scaleOut = max(max(abs(normal), axis=-1), 1e-12) / 127
  y = round(normal / (max(max(abs(normal), axis=-1, keepdims=True), 1e-12) / 127))
conv_2d: |
  o, c, kh, kw = filter.shape
  spans = ((kh - 1) * dilations[0] + 1, (kw - 1) * dilations[1] + 1)
  windows = sliding_window_view(pad(x, (0, 0, 0, 0, *pads)), spans, axis=(2, 3))
  taps = transpose(windows[:, :, ::strides[0], ::strides[1], ::dilations[0], ::dilations[1]], (0, 1, 4, 5, 2, 3))
  sums = reshape(filter, (o, -1)) @ reshape(taps, (x.shape[0], c * kh * kw, -1))
  y = reshape(sums + bias[:, None], (x.shape[0], o, *taps.shape[4:]))
conv_3d_backprop_filter: {needs: "windows over three axes with groups, whose view has more than 8 axes"}
depthwise_conv_2d: |
  spans = ((kernelSize[0] - 1) * dilation[0] + 1, (kernelSize[1] - 1) * dilation[1] + 1)
  padded = pad(x, (0, 0, 0, 0) + (padding[0],) * 2 + (padding[1],) * 2)
  windows = sliding_window_view(padded, spans, axis=(2, 3))[:, :, ::stride[0], ::stride[1], ::dilation[0], ::dilation[1]]
  y = sum(transpose(windows, (0, 1, 4, 5, 2, 3)) * weight[..., None, None], axis=(2, 3)) + bias[:, None, None]
dequant_swiglu_quant: |
  left, right = split(1.0 * x if weight_scale is None else x * weight_scale * activation_scale[:, None], 2, axis=-1)
  gated = silu(left) * right if activate_left else silu(right) * left
  smooth = gated if quant_scale is None else gated * quant_scale
  scale = max(max(abs(smooth), axis=-1) / 127, 1e-12)
  y = round(smooth / max(max(abs(smooth), axis=-1, keepdims=True) / 127, 1e-12))
dilation_2d: |
  spans = ((filter.shape[0] - 1) * rates[1] + 1, (filter.shape[1] - 1) * rates[2] + 1)
  down = max(spans[0] - 1 - (x.shape[1] - 1) % strides[1], 0)
  across = max(spans[1] - 1 - (x.shape[2] - 1) % strides[2], 0)
  widths = (down // 2, down - down // 2, across // 2, across - across // 2) if padding_mode == "SAME" else pads
  windows = sliding_window_view(pad(x, (0, 0, *widths, 0, 0), constant_values=-inf), spans, axis=(1, 2))
  taps = transpose(windows[:, ::strides[1], ::strides[2], :, ::rates[1], ::rates[2]], (0, 1, 2, 4, 5, 3))
  y = max(taps + filter, axis=(3, 4))
engram_gate_fusion:
  formula: |
    n, length, heads, width = keys.shape
    kept = (kernel_size - 1) * dilation
    match = sum(keys * norm1_weight * hidden_states * norm2_weight, axis=-1, keepdims=True) / sqrt(width)
    score = match * rsqrt(mean(keys * keys, axis=-1, keepdims=True) + norm_eps) * rsqrt(mean(hidden_states * hidden_states, axis=-1, keepdims=True) + norm_eps)
    gate = sigmoid(sqrt(max(abs(score), 1e-6)) * sign(score))
    gated = gate * value[:, :, None]
    normal = gated * rsqrt(gate * gate * mean(value * value, axis=-1)[..., None, None] + norm_eps) * conv_norm_weight
    past = zeros((n, kept, heads * width)) if conv_state is None else conv_state.mT
    line = concatenate([past, reshape(normal, (n, length, -1))], axis=1)
    taps = sliding_window_view(line, kept + 1, axis=1)[..., ::dilation].mT
    output = gated + reshape(silu(sum(taps * conv_weight[:, 0].mT, axis=2)), keys.shape)
    conv_state_out = line[:, length:].mT
  example:
    {keys: &keys [1, 2, 2, 8], hidden_states: *keys, value: [1, 2, 8], norm1_weight: &norm [2, 8], norm2_weight: *norm,
     conv_norm_weight: *norm, conv_weight: [16, 1, 4], conv_state: [1, 16, 9]}
grouped_matmul: {needs: "a product for each item of a list, with rows that an attribute divides"}
mhc_sinkhorn: {needs: a loop whose count is an attribute}
moe_finalize_routing: |
  table = reshape(expanded_permuted_rows, (-1, expanded_permuted_rows.shape[-1]))
  k = 1 if scales is None else scales.shape[1]
  rows = reshape(expanded_src_to_dst_row, (k, -1)).mT if drop_pad_mode < 2 else reshape(expanded_src_to_dst_row, (-1, k))
  taken = take(table, rows, 0)
  term = where(rows[..., None] < 0, 0, taken if bias is None else taken + take(bias, expert_for_source_row, 0))
  total = sum(term if scales is None else term * scales[..., None], axis=1)
  some = total if skip1 is None else total + skip1
  out = some if skip2 is None else some + skip2
moe_gating_top_k_softmax: |
  top, experts = topk(x, k)
  y = exp(top - top[..., :1]) / sum(exp(x - top[..., :1]), axis=-1, keepdims=True)
  expert_idx = experts if finished is None else where(finished[..., None], x.shape[-1], experts)
  rows = prod(x.shape[:-1])
  row_idx = reshape(arange(rows), (*x.shape[:-1], 1)) + arange(k) * rows
moe_re_routing: |
  counts = expert_token_num_per_rank
  ends = cumsum(ravel(counts.mT), 0)
  shifts = ravel(reshape(cumsum(ravel(counts), 0), counts.shape).mT) - ends
  permute_token_idx = arange(tokens.shape[0]) + take(shifts, cumsum(index_add(full(tokens.shape[0], 0), ends, 1), 0), 0)
  permute_tokens = take(tokens, permute_token_idx, 0)
  permute_per_token_scales = zeros(tokens.shape[0]) if per_token_scales is None else take(per_token_scales, permute_token_idx, 0)
  expert_token_num = sum(counts, axis=0) * (expert_token_num_type == 1)
nms: {needs: "a loop that depends on the values, and an output whose size does"}
quant_matmul:
  formula: |
    sums = x1 @ x2
    scaled = (sums if bias is None else sums + bias * (not is_floating_point(bias))) * scale
    shifted = scaled if offset is None else scaled + offset
    each = shifted if pertoken_scale is None else shifted * pertoken_scale[..., None]
    out = each if bias is None else each + bias * is_floating_point(bias)
  dtype_attr: {out: output_dtype}
roi_align: {needs: a number of samples that depends on each box}
strided_slice: y = strided_slice(x, begin, end, strides, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
top_k: y, idx = topk(x, k, dim, largest)
transpose: y = transpose(x, perm)
unique: {needs: an output whose size depends on the values}
weight_quant_batch_matmul: |
  sums = x @ weight
  scaled = (sums if antiquantOffset is None else sums + sum(x, axis=-1, keepdims=True) * antiquantOffset) * antiquantScale
  y = scaled if bias is None else scaled + bias

gqa: &attention |
  n, length, heads, width = query.shape
  keys, groups = key.shape[1:3]
  q = reshape(transpose(query, (0, 2, 1, 3)), (n, groups, -1, width))
  scores = reshape(q @ transpose(key, (0, 2, 1, 3)).mT, (n, heads, length, keys)) * (scaleValue if scaleValue > 0 else rsqrt(width))
  seen = where(arange(keys) > arange(length)[:, None] + keys - length, -inf, scores) if is_causal else scores
  weights = reshape(softmax(seen, -1), (n, groups, -1, keys))
  y = transpose(reshape(weights @ transpose(value, (0, 2, 1, 3)), (n, heads, length, width)), (0, 2, 1, 3))
grouped_matmul_swiglu_quant: {needs: what grouped_matmul does}
gru: {needs: a loop over time and layers}
lstm: {needs: a loop over time and layers}
mha: *attention
mla: |
  order = (0, 1, 2, 3) if inputLayout == "BNSD" else (0, 2, 1, 3)
  n, heads, length, width = transpose(q_nope, order).shape
  keys = transpose(v, order).shape[2]
  q = reshape(concatenate([transpose(q_nope, order), transpose(q_rope, order)], axis=-1), (n, numKVHeads, -1, width + q_rope.shape[-1]))
  k = concatenate([transpose(k_nope, order), transpose(k_rope, order)], axis=-1)
  scores = reshape(q @ k.mT, (n, heads, length, keys)) * (scaleValue if scaleValue > 0 else rsqrt(q.shape[-1]))
  seen = where(arange(keys) > arange(length)[:, None] + keys - length, -inf, scores) if is_causal else scores
  weights = reshape(softmax(seen, -1), (n, numKVHeads, -1, keys))
  y = transpose(reshape(weights @ transpose(v, order), (n, heads, length, width)), order)
mla_prolog: {needs: "more inputs, and with them more stages, than an operator may have"}
sparse_flash_attention: {needs: "a product of gathered keys that does not go through the workspace, which they would exceed"}

gemm: C = A @ B # of bench_lab, and so not in the score
