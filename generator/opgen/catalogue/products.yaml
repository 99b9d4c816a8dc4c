# Entries with a matrix product. operators.yaml explains the keys. The dtype `sums` is fp32, or int32 for int8 inputs.

matmul: {about: The matrix product., formula: "c = a @ b", dtypes: cube, guessed: true}
batch_matmul: {about: The matrix products of two batches., formula: "y = x1 @ x2", dtypes: cube, aliases: [bmm]}
matmul_bias:
  about: The matrix product, plus a bias for each column.
  formula: c = a @ b + bias
  dtypes: cube
  inputs: &biased [a, b, {name: bias, shape: ["b.shape[-1]"], dtypes: [sums]}]
  outputs: &sums [{name: c, dtypes: [sums]}]
  guessed: true
linear:
  about: A fully connected layer.
  formula: y = x @ weight.mT if bias is None else x @ weight.mT + bias
  inputs: [x, weight, {name: bias, shape: ["weight.shape[-2]"], kind: optional}]
gemm:
  about: The scaled matrix product, plus a scaled matrix.
  formula: y = alpha * (a @ b) + beta * c
  attrs: {alpha: 1.0, beta: 1.0}

# The fused operators of the course
matmul_leaky_relu:
  about: leaky_relu of the matrix product and a bias.
  formula: |
    sums = a @ b + bias
    c = where(sums > 0, sums, alpha * sums)
  inputs: *biased
  outputs: *sums
  attrs: {alpha: 0.001}
matmul_abs: {about: The size of the matrix product and a bias., formula: "c = abs(a @ b + bias)", inputs: *biased, outputs: *sums, guessed: true}
matmul_sinh: {about: sinh of the matrix product and a bias., formula: "c = sinh(a @ b + bias)", inputs: *biased, outputs: *sums, guessed: true}

# Quantised
quant_matmul:
  about: The product of int8 matrices, scaled back to floats.
  formula: y = (x1 @ x2 if bias is None else x1 @ x2 + bias) * scale
  inputs:
    - {name: x1, dtypes: [int8]}
    - {name: x2, dtypes: [int8]}
    - {name: scale, dtypes: [float32]}
    - {name: bias, shape: ["x2.shape[-1]"], dtypes: [int32], kind: optional}
weight_quant_matmul:
  about: The product with int8 weights, which an offset and a scale for each column turn into floats.
  formula: |
    sums = x @ weight
    y = (sums if offset is None else sums + sum(x, axis=-1, keepdims=True) * offset) * scale
  dtypes: half
  inputs: [x, {name: weight, dtypes: [int8]}, {name: scale, shape: &column ["weight.shape[-1]"]}, {name: offset, shape: *column, kind: optional}]
  aliases: [weight_quant_batch_matmul]

attention:
  about: Scaled dot-product attention.
  formula: y = softmax(query @ key.mT * scale, axis=-1) @ value
  attrs: {scale: 1.0}
  aliases: [scaled_dot_product_attention]

# Convolutions of NCHW tensors
conv2d:
  about: A 2-D convolution, as the product of the weights and the windows.
  formula: |
    padded = pad(x, (0, 0, 0, 0) + (padding,) * 4) if padding else x
    windows = sliding_window_view(padded, weight.shape[2:], axis=(2, 3))[:, :, ::stride, ::stride]
    n, c, h, w, kh, kw = windows.shape
    columns = reshape(transpose(windows, (0, 1, 4, 5, 2, 3)), (n, c * kh * kw, h * w))
    y = reshape(reshape(weight, (weight.shape[0], c * kh * kw)) @ columns, (n, weight.shape[0], h, w))
  inputs: [x, weight]
  attrs: &steps {stride: {type: int, default: 1, range: [1, 1024]}, padding: {type: int, default: 0, range: [0, 512]}}
depthwise_conv2d:
  about: A 2-D convolution of each channel by itself.
  formula: |
    padded = pad(x, (0, 0, 0, 0) + (padding,) * 4) if padding else x
    windows = sliding_window_view(padded, weight.shape[1:], axis=(2, 3))[:, :, ::stride, ::stride]
    y = sum(transpose(windows, (0, 1, 4, 5, 2, 3)) * weight[..., None, None], axis=(2, 3))
  inputs: [x, weight]
  attrs: *steps
