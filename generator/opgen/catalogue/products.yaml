# Entries with a matrix product. operators.yaml explains the keys.

matmul: {about: The matrix product., formula: "c = a @ b", dtypes: cube, guessed: true}
batch_matmul: {about: The matrix products of two batches., formula: "y = x1 @ x2", dtypes: cube, aliases: [bmm]}
matmul_bias:
  about: The matrix product, plus a bias for each column.
  formula: c = a @ b + bias
  inputs: &biased [a, b, &bias {name: bias, shape: ["b.shape[-1]"], dtypes: [float32]}]
  outputs: &sums [{name: c, dtypes: [float32]}]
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
  about: The product with int8 weights, which are scaled to floats first.
  formula: y = x @ ((weight if offset is None else weight + offset) * scale)
  inputs: [x, {name: weight, dtypes: [int8]}, {name: scale, shape: &column ["weight.shape[-1]"]}, {name: offset, shape: *column, kind: optional}]
  aliases: [weight_quant_batch_matmul]

attention:
  about: Scaled dot-product attention.
  formula: y = softmax(query @ key.mT * scale, axis=-1) @ value
  attrs: {scale: 1.0}
  aliases: [scaled_dot_product_attention]
