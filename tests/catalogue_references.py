"""What each catalogue entry means, written from PyTorch's definition of it and not from the entry's formula.

A reference takes the inputs in the entry's order, floats as float64 and integers in their own dtype, and the attributes
by name. Operators that PyTorch lacks follow their usual definition.
"""

import functools
import math
import operator

import numpy as np
from scipy import special


def is_float(x):
    return x.dtype.kind == "f"


def exactly(function, *arrays):
    """On Python's unbounded integers, wrapped at the end."""
    results = np.frompyfunc(function, len(arrays), 1)(*(array.astype(object) for array in arrays))
    return (results % 2**64).astype(np.uint64).astype(arrays[0].dtype)


def div(a, b):
    return np.true_divide(a, b) if is_float(a) else exactly(lambda p, q: abs(p) // abs(q) * (-1) ** (p * q < 0), a, b)


def power(a, b):
    if is_float(a):
        return np.float_power(a, b)
    return exactly(lambda p, q: pow(p, abs(q), 2**64) if q >= 0 or abs(p) == 1 else 0, a, b)


def lerp(start, end, weight):
    return (1 - weight) * start + weight * end


def is_close(a, b, rtol, atol, equal_nan):
    if is_float(a):
        return np.isclose(a, b, rtol, atol, equal_nan)
    return np.frompyfunc(lambda p, q: abs(p - q) <= atol + rtol * abs(q), 2, 1)(a.astype(object), b.astype(object))


def elu(x, alpha):
    return np.maximum(0, x) + np.minimum(0, special.expm1(x)) * alpha


def celu(x, alpha):
    return np.maximum(0, x) + np.minimum(0, alpha * special.expm1(x / alpha))


def softplus(x):
    return -special.log_expit(-x)


def prelu(x, weight):
    return np.where(x > 0, x, x * weight)


def over_axes(function):
    return lambda x, axes, keep_dims: function(x, axis=tuple(axes) or None, keepdims=keep_dims)


def log_softmax(x, dim):
    """SciPy gives -inf beside an infinite element, and PyTorch NaN."""
    return np.where(np.isposinf(x).any(dim, keepdims=True), np.nan, special.log_softmax(x, dim))


def rms_norm(x, gamma, epsilon):
    return gamma * x / np.hypot(np.linalg.norm(x, axis=-1, keepdims=True) / math.sqrt(x.shape[-1]), math.sqrt(epsilon))


def layer_norm(x, gamma, beta, epsilon):
    mean, deviation = x.mean(-1, keepdims=True), np.sqrt(x.var(-1, keepdims=True) + epsilon)
    return (x - mean) / deviation * gamma + beta, mean, 1 / deviation


def loss(distance):
    return lambda a, b, reduction: {"none": np.asarray, "mean": np.mean, "sum": np.sum}[reduction](distance(a - b))


_NAMED_AS_IN_NUMPY = """add abs square reciprocal sqrt hypot maximum minimum zeros_like ones_like floor ceil trunc exp
    expm1 log log1p log2 log10 sin cos tan sinh cosh tanh equal not_equal less less_equal greater greater_equal where
    logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor bitwise_not signbit real imag conj"""

VALUES = {
    **{name: getattr(np, name) for name in _NAMED_AS_IN_NUMPY.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    "sub": np.subtract,
    "mul": np.multiply,
    "div": div,
    "neg": np.negative,
    "sign": lambda x: (x > 0).astype(int) - (x < 0),
    "rsqrt": lambda x: np.reciprocal(np.sqrt(x)),
    "pow": power,
    "floor_div": lambda a, b: np.floor_divide(a, b) if is_float(a) else exactly(operator.floordiv, a, b),
    "floor_mod": lambda a, b: np.remainder(a, b) if is_float(a) else exactly(operator.mod, a, b),
    "truncate_mod": lambda a, b: np.fmod(a, b) if is_float(a) else a - div(a, b) * b,
    "squared_difference": lambda a, b: (b - a) ** 2,
    "div_no_nan": lambda a, b: np.divide(a, b, out=np.zeros_like(a), where=b != 0),
    "gcd": lambda a, b: exactly(math.gcd, a, b),
    "mul_no_nan": lambda a, b: np.multiply(a, b, out=np.zeros_like(a), where=b != 0),
    "complex": np.vectorize(complex),
    "angle": lambda x: np.angle(x.astype(complex)),
    "polar": lambda size, angle: np.vectorize(complex)(size * np.exp(1j * angle).real, size * np.exp(1j * angle).imag),
    "reduce_any": over_axes(np.any),
    "reduce_all": over_axes(np.all),
    "lerp": lerp,
    "addcmul": lambda x, a, b, value: x + value * (a * b),
    "addcdiv": lambda x, a, b, value: x + value * (a / b),
    "axpy": lambda a, b, alpha: a + b * alpha,
    "clip_by_value": np.clip,
    "heaviside": lambda x, at_zero: np.select([x > 0, x == 0], [np.ones_like(x), at_zero]),
    "add_n": lambda items: functools.reduce(np.add, items),
    "cast": lambda x: x.astype(np.float32),
    "round": np.rint,
    "frac": lambda x: np.fmod(x, 1),
    "xlogy": special.xlogy,
    "log_add_exp": np.logaddexp,
    "erf": special.erf,
    "erfc": special.erfc,
    "erfinv": special.erfinv,
    "is_nan": np.isnan,
    "is_inf": np.isinf,
    "is_finite": np.isfinite,
    "is_close": is_close,
    "left_shift": lambda a, b: exactly(lambda p, q: p * 2**q if 0 <= q < 64 else 0, a, b),
    "right_shift": lambda a, b: exactly(lambda p, q: p // 2 ** (q if 0 <= q < 64 else 64), a, b),
    "relu": lambda x: np.where(x < 0, 0, x),
    "relu6": lambda x: np.select([x < 0, x > 6], [np.zeros_like(x), np.full_like(x, 6)], x),
    "leaky_relu": lambda x, negative_slope: np.maximum(0, x) + negative_slope * np.minimum(0, x),
    "prelu": prelu,
    "elu": elu,
    "selu": lambda x: 1.0507009873554804934193349852946 * elu(x, 1.6732632423543772848170429916717),
    "celu": celu,
    "gelu": lambda x: x * special.ndtr(x),
    "fast_gelu": lambda x: x * special.expit(1.702 * x),
    "sigmoid": special.expit,
    "log_sigmoid": special.log_expit,
    "silu": lambda x: x * special.expit(x),
    "mish": lambda x: x * np.tanh(softplus(x)),
    "softplus": softplus,
    "softsign": lambda x: np.sign(x) * np.abs(x) / (np.abs(x) + 1),
    "softshrink": lambda x, lambd: np.select([x > lambd, x < -lambd, np.isnan(x)], [x - lambd, x + lambd, x]),
    "hard_shrink": lambda x, lambd: np.select([x > lambd, x < -lambd, np.isnan(x)], [x, x, x]),
    "hard_sigmoid": lambda x: np.interp(x, [-3, 3], [0, 1]),
    "hard_swish": lambda x: x * np.interp(x, [-3, 3], [0, 1]),
    "hard_tanh": lambda x, min_val, max_val: np.select([x > max_val, x < min_val], [max_val, min_val], x),
    "threshold": lambda x, threshold, value: np.where((x > threshold) | np.isnan(x), x, value),
    "reduce_sum": over_axes(lambda x, **how: np.sum(x, dtype=x.dtype, **how)),
    "reduce_mean": over_axes(np.mean),
    "reduce_max": over_axes(np.max),
    "reduce_min": over_axes(np.min),
    "reduce_prod": over_axes(np.prod),
    "log_sum_exp": over_axes(special.logsumexp),
    "arg_max": lambda x, dim, keep_dims: np.argmax(x, dim, keepdims=keep_dims),
    "arg_min": lambda x, dim, keep_dims: np.argmin(x, dim, keepdims=keep_dims),
    "softmax": lambda x, dim: special.softmax(x, dim),
    "log_softmax": log_softmax,
    "rms_norm": rms_norm,
    "layer_norm": layer_norm,
    "l2_loss": lambda x: np.vdot(x, x) / 2,
    "mse_loss": loss(np.square),
    "l1_loss": loss(np.abs),
}

# A gradient is checked against the numerical derivative of its forward function above. At a corner or NaN there is none,
# so these are the slopes that PyTorch takes: by entry, a function of the attributes that gives {x: slope}.
CORNERS = {
    "relu_grad": lambda: {0: 0},
    "relu6_grad": lambda: {0: 0, 6: 0},
    "leaky_relu_grad": lambda negative_slope: {0: negative_slope},
    "elu_grad": lambda alpha: {0: alpha, np.nan: 1},
    "abs_grad": lambda: {0: 0, np.nan: 0},
    "softshrink_grad": lambda lambd: {-lambd: 0, lambd: 0},
    "hard_sigmoid_grad": lambda: {-3: 0, 3: 0},
    "hard_swish_grad": lambda: {-3: 0, 3: 1},
}


def forward_of(name):
    return VALUES.get(name.removesuffix("_grad"))


def numerical_gradient(forward, x, dy, attrs, step=1e-6):
    """By central differences: of sum(dy * forward(x)) along the axis `dim`, or else of each element."""
    if "dim" not in attrs:
        h = step * np.where(x == 0, 1, np.abs(x))
        return dy * (forward(x + h, **attrs) - forward(x - h, **attrs)) / (2 * h)
    dx = np.empty_like(x)
    for index in np.ndindex(x.shape):
        h = np.zeros_like(x)
        h[index] = step
        dx[index] = np.sum(dy * (forward(x + h, **attrs) - forward(x - h, **attrs))) / (2 * step)
    return dx
