# One entry an operator. Semantics follow PyTorch.
#   about, formula   required
#   dtypes           float (the default), half, integer, small (the integers that int32 holds), number, bits (integers
#                    and bool), any, moved (any and complex64), cube (float and int8) or complex
#   default          the dtypes used without --dtype, where fp16 and fp32 will not do
#   inputs, outputs  only where the formula's own order or roles will not do; entries as in a spec
#   attrs            name: default, or name: {the keys of a spec's attribute}
#   guessed          false if someone else's operator of this name should not be taken to mean this formula
#   on_integers      the formula for someone's integer columns, where computing in floats would lose bits
#   aliases          other names for the same maths
# parameters.yaml describes each tensor and attribute.
# A formula of one input is written so that it keeps its relative accuracy over the whole range of every dtype.

# Arithmetic
add: {about: Sum., formula: y = x1 + x2, dtypes: number}
sub: {about: Difference., formula: y = x1 - x2, dtypes: number, aliases: [subtract]}
mul: {about: Product., formula: y = x1 * x2, dtypes: number, aliases: [multiply]}
div: {about: Quotient; integers truncate., formula: y = x1 / x2, dtypes: number, aliases: [real_div, divide]}
neg: {about: Negation., formula: y = -x, dtypes: number}
abs: {about: Absolute value., formula: y = abs(x), dtypes: number}
sign: {about: "-1, 0 or 1.", formula: "y = where(x == x, sign(x), 0)", dtypes: number}
square: {about: Square., formula: y = square(x), dtypes: number}
reciprocal: {about: Reciprocal., formula: y = 1 / x, aliases: [inv]}
sqrt: {about: Square root., formula: y = sqrt(x)}
rsqrt: {about: Reciprocal square root., formula: y = rsqrt(x)}
pow: {about: Power., formula: y = x1 ** x2, dtypes: number}
hypot: {about: Hypotenuse., formula: "y = hypot(x1, x2)"}
maximum: {about: The larger of two., formula: "y = max(x1, x2)", dtypes: number}
minimum: {about: The smaller of two., formula: "y = min(x1, x2)", dtypes: number}
floor_div: {about: Quotient rounded down., formula: y = x1 // x2, dtypes: number, aliases: [floor_divide]}
floor_mod: {about: Remainder with the divisor's sign., formula: y = x1 % x2, dtypes: number, aliases: [remainder]}
truncate_mod: {about: Remainder with the dividend's sign., formula: "y = fmod(x1, x2)", dtypes: number, aliases: [fmod]}
gcd: {about: Greatest common divisor., formula: "y = gcd(x1, x2)", dtypes: integer}
mul_no_nan: {about: "Product, or 0 where the second factor is 0.", formula: "y = where(x2 == 0, 0, x1 * x2)", inputs: [x1, x2]}
squared_difference: {about: Squared difference., formula: y = square(x1 - x2)}
div_no_nan: {about: "Quotient, or 0 where the divisor is 0.", formula: "y = where(x2 == 0, 0, x1 / x2)", inputs: [x1, x2]}
lerp: {about: Linear interpolation., formula: y = x1 + x3 * (x2 - x1), inputs: [x1, x2, x3]}
addcmul:
  about: x1 plus a scaled product.
  formula: y = x1 + value * x2 * x3
  inputs: &with_value [x1, x2, x3, {name: value, shape: [1]}]
  dtypes: number
addcdiv: {about: x1 plus a scaled quotient., formula: y = x1 + value * x2 / x3, inputs: *with_value}
axpy: {about: x1 plus a multiple of x2., formula: y = x1 + alpha * x2, attrs: {alpha: 1.0}}
clip_by_value: {about: x1 kept between x2 and x3., formula: "y = clip(x1, x2, x3)", dtypes: number, aliases: [clip, clamp]}
heaviside: {about: Step function; x2 is its value at 0., formula: "y = where(x1 == 0, x2, x1 > 0)", dtypes: number}
where:
  about: x1 where the condition holds and x2 elsewhere.
  formula: y = where(condition, x1, x2)
  inputs: [{name: condition, dtypes: [bool]}, x1, x2]
  dtypes: any
  aliases: [select]
add_n: {about: Sum of a list of tensors., formula: y = add_n(x), inputs: [{name: x, kind: dynamic}], dtypes: number}
cast: {about: Conversion to fp32., formula: 'y = cast(x, "fp32")', dtypes: any, default: [float16], guessed: false}
zeros_like: {about: Zeros in the input's shape., formula: y = 0, inputs: [x], dtypes: number}
ones_like: {about: Ones in the input's shape., formula: y = 1, inputs: [x], dtypes: number}

# Rounding
floor: {about: Rounds down., formula: y = floor(x)}
ceil: {about: Rounds up., formula: y = ceil(x)}
round: {about: "Rounds to nearest, ties to even.", formula: y = round(x), aliases: [rint]}
trunc: {about: Rounds toward zero., formula: y = trunc(x)}
frac: {about: Fractional part., formula: y = x - trunc(x)}

# Exponentials and logarithms
exp: {about: Exponential., formula: y = exp(x)}
expm1: {about: exp(x) - 1., formula: y = expm1(x)}
log: {about: Natural logarithm., formula: y = log(x), aliases: [ln]}
log1p: {about: log(1 + x)., formula: y = log1p(x)}
log2: {about: Base-2 logarithm., formula: y = log2(x)}
log10: {about: Base-10 logarithm., formula: y = log10(x)}
xlogy: {about: "x1 * log(x2), or 0 where x1 is 0.", formula: "y = where(x1 == 0 and not isnan(x2), 0, x1 * log(x2))"}
log_add_exp:
  about: log(exp(x1) + exp(x2)).
  formula: y = max(x1, x2) + softplus(where(x1 == x2, 0, -abs(x1 - x2)))

# Trigonometric and hyperbolic functions
sin: {about: Sine., formula: y = sin(x)}
cos: {about: Cosine., formula: y = cos(x)}
tan: {about: Tangent., formula: y = tan(x)}
asin: {about: Inverse sine., formula: y = asin(x)}
acos: {about: Inverse cosine., formula: y = acos(x)}
atan: {about: Inverse tangent., formula: y = atan(x)}
atan2: {about: "The angle of the point (x2, x1).", formula: "y = atan2(x1, x2)"}
sinh: {about: Hyperbolic sine., formula: y = sinh(x)}
cosh: {about: Hyperbolic cosine., formula: y = cosh(x)}
tanh: {about: Hyperbolic tangent., formula: y = tanh(x)}
asinh: {about: Inverse hyperbolic sine., formula: y = asinh(x)}
acosh: {about: Inverse hyperbolic cosine., formula: y = acosh(x)}
atanh: {about: Inverse hyperbolic tangent., formula: y = atanh(x)}
erf: {about: Error function., formula: y = erf(x)}
erfc: {about: Complementary error function., formula: y = erfc(x)}
erfinv: {about: Inverse error function., formula: y = erfinv(x)}

# Comparisons, logic and bits
equal: {about: Equality., formula: y = x1 == x2, dtypes: any}
not_equal: {about: Inequality., formula: y = x1 != x2, dtypes: any}
less: {about: Less than., formula: y = x1 < x2, dtypes: number}
less_equal: {about: Less than or equal., formula: y = x1 <= x2, dtypes: number}
greater: {about: Greater than., formula: y = x1 > x2, dtypes: number}
greater_equal: {about: Greater than or equal., formula: y = x1 >= x2, dtypes: number}
is_nan: {about: Whether it is NaN., formula: y = isnan(x)}
is_inf: {about: Whether it is infinite., formula: y = isinf(x)}
is_finite: {about: Whether it is finite., formula: y = isfinite(x)}
signbit: {about: Whether its sign bit is set., formula: y = signbit(x)}
is_close:
  about: Whether x1 is within a tolerance of x2.
  formula: |
    near = isfinite(x1) and isfinite(x2) and abs(x1 - x2) <= atol + rtol * abs(x2)
    y = near or x1 == x2 or (isnan(x1) and isnan(x2) if equal_nan else False)
  on_integers: |
    gap = max(x1, x2) - min(x1, x2)
    near = isfinite(x1) and isfinite(x2) and where(gap < 0, abs(1.0 * x1 - x2), gap) <= atol + rtol * abs(1.0 * x2)
    y = near or x1 == x2 or (isnan(x1) and isnan(x2) if equal_nan else False)
  attrs: {rtol: 1.0e-5, atol: 1.0e-8, equal_nan: false}
logical_and: {about: Both., formula: y = x1 and x2, dtypes: bits, default: [bool]}
logical_or: {about: Either., formula: y = x1 or x2, dtypes: bits, default: [bool]}
logical_xor: {about: Exactly one., formula: y = (x1 != 0) != (x2 != 0), dtypes: bits, default: [bool]}
logical_not: {about: Negation of a truth value., formula: y = not x, dtypes: bits, default: [bool]}
bitwise_and: {about: Bitwise and., formula: y = x1 & x2, dtypes: bits}
bitwise_or: {about: Bitwise or., formula: y = x1 | x2, dtypes: bits}
bitwise_xor: {about: Bitwise exclusive or., formula: y = (x1 | x2) & ~(x1 & x2), dtypes: bits}
bitwise_not: {about: Bitwise complement., formula: y = ~x, dtypes: bits, aliases: [invert]}
left_shift: {about: Shifts left., formula: y = x1 << x2, dtypes: integer}
right_shift: {about: "Shifts right, keeping the sign.", formula: y = x1 >> x2, dtypes: integer}

# Complex numbers
real: {about: Real part., formula: y = real(x), dtypes: complex, guessed: false}
imag: {about: Imaginary part., formula: y = imag(x), dtypes: complex, guessed: false}
conj: {about: Complex conjugate., formula: y = conj(x), dtypes: complex}
angle: {about: The angle of a complex number., formula: y = angle(x), dtypes: complex}
complex: {about: A complex number from its parts., formula: "y = complex(x1, x2)", default: [float32], guessed: false}
polar: {about: A complex number from its size and its angle., formula: "y = complex(x1 * cos(x2), x1 * sin(x2))", default: [float32]}

# Activations
relu: {about: Rectified linear unit., formula: "y = max(x, 0)", dtypes: number}
relu6: {about: ReLU capped at 6., formula: "y = clip(x, 0, 6)", dtypes: number}
leaky_relu: {about: ReLU with a slope below zero., formula: "y = where(x > 0, x, negative_slope * x)", attrs: {negative_slope: 0.01}}
prelu: {about: ReLU whose slope is a tensor., formula: "y = where(x1 > 0, x1, x2 * x1)"}
elu: {about: Exponential linear unit., formula: "y = where(x > 0, x, alpha * expm1(x))", attrs: {alpha: 1.0}}
selu: {about: Scaled ELU., formula: "y = where(x > 0, 1.0507009873554805 * x, 1.7580993408473766 * expm1(x))"}
celu: {about: Continuously differentiable ELU., formula: "y = where(x > 0, x, alpha * expm1(x / alpha))", attrs: {alpha: 1.0}}
gelu: {about: "Gaussian error linear unit, in its erf form.", formula: y = 0.5 * x * erfc(-x * sqrt(0.5))}
fast_gelu: {about: GELU's sigmoid approximation., formula: y = x * sigmoid(1.702 * x), aliases: [quick_gelu]}
sigmoid: {about: Logistic function., formula: y = sigmoid(x)}
log_sigmoid: {about: Logarithm of the logistic function., formula: y = -softplus(-x)}
silu: {about: Sigmoid linear unit., formula: y = x * sigmoid(x), aliases: [swish]}
mish: {about: Mish., formula: y = x * tanh(softplus(x))}
softplus: {about: log(1 + exp(x))., formula: y = softplus(x)}
softsign: {about: Softsign., formula: y = x / (1 + abs(x))}
softshrink: {about: Shrinks toward zero., formula: "y = x - clip(x, -lambd, lambd)", attrs: &lambd {lambd: {type: float, default: 0.5, range: [0, .inf]}}}
hard_shrink: {about: Zero near zero., formula: "y = where(abs(x) <= lambd, 0, x)", attrs: *lambd}
hard_sigmoid: {about: Piecewise linear sigmoid., formula: "y = clip(x + 3, 0, 6) / 6"}
hard_swish: {about: Piecewise SiLU., formula: "y = x * (clip(x + 3, 0, 6) / 6)"}
hard_tanh: {about: Clips to a range., formula: "y = clip(x, min_val, max_val)", attrs: {min_val: -1.0, max_val: 1.0}}
threshold: {about: Replaces values up to a threshold., formula: "y = where(x <= threshold, value, x)", attrs: {threshold: 0.0, value: 0.0}}

# Gradients. dy is the incoming gradient; x is the forward input, and y the forward output.
relu_grad: {about: Gradient of relu., formula: "dx = where(x <= 0, 0, dy)", inputs: &from_x [dy, x]}
relu6_grad: {about: Gradient of relu6., formula: "dx = where(x <= 0 or x >= 6, 0, dy)", inputs: *from_x}
leaky_relu_grad: {about: Gradient of leaky_relu., formula: "dx = where(x > 0, dy, negative_slope * dy)", inputs: *from_x, attrs: {negative_slope: 0.01}}
elu_grad: {about: Gradient of elu., formula: "dx = where(y <= 0, dy * (y + alpha), dy)", inputs: &from_y [dy, y], attrs: {alpha: 1.0}}
sigmoid_grad: {about: Gradient of sigmoid., formula: dx = dy * y * (1 - y)}
tanh_grad: {about: Gradient of tanh., formula: dx = dy * (1 - y * y)}
sqrt_grad: {about: Gradient of sqrt., formula: dx = dy / (2 * y)}
rsqrt_grad: {about: Gradient of rsqrt., formula: dx = -0.5 * dy * y ** 3}
reciprocal_grad: {about: Gradient of reciprocal., formula: dx = -dy * y * y}
abs_grad: {about: Gradient of abs., formula: "dx = dy * where(x > 0, 1, where(x < 0, -1, 0))"}
asinh_grad: {about: Gradient of asinh., formula: dx = dy / cosh(y)}
softplus_grad: {about: Gradient of softplus., formula: dx = dy * sigmoid(x)}
softsign_grad: {about: Gradient of softsign., formula: dx = dy / (1 + abs(x)) ** 2}
softshrink_grad: {about: Gradient of softshrink., formula: "dx = where(abs(x) <= lambd, 0, dy)", inputs: *from_x, attrs: *lambd}
hard_sigmoid_grad: {about: Gradient of hard_sigmoid., formula: "dx = where(abs(x) < 3, dy / 6, 0)", inputs: *from_x}
hard_swish_grad: {about: Gradient of hard_swish., formula: "dx = where(x <= -3, 0, where(x < 3, dy * (x / 3 + 0.5), dy))", inputs: *from_x}
gelu_grad: {about: Gradient of gelu., formula: dx = dy * (0.5 * erfc(-x * sqrt(0.5)) + x * exp(-0.5 * x * x) / sqrt(2 * pi))}
silu_grad: {about: Gradient of silu., formula: "s = sigmoid(x); dx = dy * s * (1 + x * (1 - s))", inputs: *from_x, aliases: [swish_grad]}
fast_gelu_grad: {about: Gradient of fast_gelu., formula: "s = sigmoid(1.702 * x); dx = dy * s * (1 + 1.702 * x * (1 - s))", inputs: *from_x}
mish_grad: {about: Gradient of mish., formula: "t = tanh(softplus(x)); dx = dy * (t + x * (1 - t * t) * sigmoid(x))", inputs: *from_x}

# Reductions. An empty list of axes means all.
reduce_sum: {about: Sum over axes., formula: "y = sum(x, axis=axes, keepdims=keep_dims)", dtypes: number, attrs: &axes {axes: {type: list_int, default: [-1]}, keep_dims: false}}
reduce_mean: {about: Mean over axes., formula: "y = mean(x, axis=axes, keepdims=keep_dims)", attrs: *axes}
reduce_max: {about: Maximum over axes., formula: "y = max(x, axis=axes, keepdims=keep_dims)", dtypes: number, attrs: *axes}
reduce_min: {about: Minimum over axes., formula: "y = min(x, axis=axes, keepdims=keep_dims)", dtypes: number, attrs: *axes}
reduce_prod: {about: Product over axes., formula: "y = prod(x, axis=axes, keepdims=keep_dims)", attrs: *axes}
log_sum_exp: {about: log(sum(exp(x))) over axes., formula: "y = log(sum(exp(x), axis=axes, keepdims=keep_dims))", attrs: *axes}
arg_max: {about: Index of the first maximum., formula: "y = argmax(x, axis=dim, keepdims=keep_dims)", dtypes: number, attrs: &dim {dim: -1, keep_dims: false}}
arg_min: {about: Index of the first minimum., formula: "y = argmin(x, axis=dim, keepdims=keep_dims)", dtypes: number, attrs: *dim}
reduce_any: {about: Whether any is true over axes., formula: "y = any(x, axis=axes, keepdims=keep_dims)", attrs: *axes, dtypes: any, default: [bool]}
reduce_all: {about: Whether all are true over axes., formula: "y = all(x, axis=axes, keepdims=keep_dims)", attrs: *axes, dtypes: any, default: [bool]}

# Row-wise operators
softmax:
  about: Softmax.
  formula: |
    shifted = exp(x - max(x, axis=dim, keepdims=True))
    y = shifted / sum(shifted, axis=dim, keepdims=True)
  attrs: {dim: -1}
log_softmax:
  about: Logarithm of softmax.
  formula: |
    shifted = x - max(x, axis=dim, keepdims=True)
    y = shifted - log(sum(exp(shifted), axis=dim, keepdims=True))
  attrs: {dim: -1}
softmax_grad:
  about: Gradient of softmax.
  formula: dx = y * (dy - sum(dy * y, axis=dim, keepdims=True))
  inputs: *from_y
  attrs: {dim: -1}
rms_norm:
  about: Root mean square normalisation over the last axis.
  formula: y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + epsilon) * gamma
  inputs: [x, {name: gamma, shape: &last ["x.shape[-1]"]}]
  attrs: {epsilon: {type: float, default: 1.0e-6, range: [0, 1]}}
layer_norm:
  about: Layer normalisation over the last axis.
  formula: |
    mean = mean(x, axis=-1, keepdims=True)
    rstd = rsqrt(mean(square(x - mean), axis=-1, keepdims=True) + epsilon)
    y = (x - mean) * rstd * gamma + beta
  inputs: [x, {name: gamma, shape: *last}, {name: beta, shape: *last}]
  outputs: [y, {name: mean, dtypes: [float32]}, {name: rstd, dtypes: [float32]}]
  attrs: {epsilon: {type: float, default: 1.0e-5, range: [0, 1]}}

# Losses
l2_loss: {about: Half the sum of squares., formula: "y = sum(x * x, axis=None) / 2"}
mse_loss:
  about: Squared error.
  formula: |
    loss = square(x1 - x2)
    y = loss if reduction == "none" else mean(loss, axis=None) if reduction == "mean" else sum(loss, axis=None)
  attrs: &reduction {reduction: {type: string, default: mean, choices: [none, mean, sum]}}
l1_loss:
  about: Absolute error.
  formula: |
    loss = abs(x1 - x2)
    y = loss if reduction == "none" else mean(loss, axis=None) if reduction == "mean" else sum(loss, axis=None)
  attrs: *reduction
