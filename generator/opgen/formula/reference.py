"""What a typed formula means: its value in float64 NumPy and SciPy. Nothing here is shared with lowering."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opgen.formula.graph import Node, Reduction, rewrite, walk

Array = np.ndarray[Any, Any]
# Input and attribute values by name. An absent optional input is None, and add_n's input is a list.
Values = Mapping[str, Any]


def numpy_dtype(name: str) -> np.dtype[Any]:
    if name == "bfloat16":
        import ml_dtypes

        return np.dtype(ml_dtypes.bfloat16)
    return np.dtype({"float": "float64", "int": "int64", "string": "str"}.get(name, name))


def _scipy(name: str) -> Callable[..., Array]:
    def call(*args: Any, **options: Any) -> Array:
        import scipy.special  # slow to import, and most formulas do without

        return np.asarray(getattr(scipy.special, name)(*args, **options))

    return call


def _power(a: Array, b: Array) -> Array:
    if a.dtype.kind == "f":
        return np.power(a, b)
    # NumPy refuses negative integer exponents; PyTorch truncates the result.
    return np.where((b < 0) & (np.abs(a) != 1), 0, np.power(a, np.where(b < 0, b & 1, b))).astype(a.dtype)


_SAME_NAME = """abs sign sqrt exp expm1 log log1p log2 log10 sin cos tan sinh cosh tanh hypot fmod mod floor ceil trunc
    isnan isinf isfinite add invert where"""
_OTHER_NAME = """sub:subtract mul:multiply div:divide floordiv:floor_divide neg:negative round:rint min:minimum
    max:maximum lt:less le:less_equal gt:greater ge:greater_equal eq:equal ne:not_equal and:logical_and or:logical_or
    not:logical_not bitand:bitwise_and bitor:bitwise_or shl:left_shift shr:right_shift asin:arcsin acos:arccos
    atan:arctan atan2:arctan2 asinh:arcsinh acosh:arccosh atanh:arctanh"""
OPERATIONS: dict[str, Callable[..., Array]] = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    **{ours: getattr(np, theirs) for ours, theirs in (pair.split(":") for pair in _OTHER_NAME.split())},
    **{name: _scipy(name) for name in ("erf", "erfc", "erfinv")},
    "pow": _power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(0, x),
}


def convert(values: Array, dtype: str, stored: str | None = None) -> Array:
    target = numpy_dtype(dtype)
    if stored:
        return values.astype(numpy_dtype(stored)).astype(target)
    if values.dtype.kind != "f" or target.kind not in "iu":
        return values.astype(target)
    limits = np.iinfo(target)
    inside = np.where(np.isnan(values) | (values >= limits.max), 0, np.maximum(values, limits.min)).astype(target)
    return np.where(values >= limits.max, target.type(limits.max), inside)


def reduction_options(how: Reduction, values: Values, rank: int) -> dict[str, Any]:
    axes = np.ravel(values[how.axis]).tolist() if isinstance(how.axis, str) else how.axis
    keepdims = values[how.keepdims] if isinstance(how.keepdims, str) else how.keepdims
    return {"axis": tuple(axes) if axes and rank else tuple(range(rank)), "keepdims": bool(keepdims)}


def _reduce(kind: str, x: Array, axis: tuple[int, ...], keepdims: bool) -> Array:
    if kind == "mean":
        return np.sum(x, axis, keepdims=keepdims) / np.prod([x.shape[a] for a in axis], dtype=float)
    if kind == "logsumexp":
        top = np.max(x, axis, keepdims=True, initial=-np.inf)
        top = np.where(np.isfinite(top), top, 0)
        total = np.log(np.sum(np.exp(x - top), axis, keepdims=True)) + top
        return total if keepdims else np.squeeze(total, axis)
    if kind in ("argmax", "argmin"):
        # Over several axes, the index counts through them in C order.
        last = np.moveaxis(x, sorted(a % x.ndim for a in axis), range(-len(axis), 0))
        kept = last.shape[: x.ndim - len(axis)]
        rows = last.reshape(*kept, int(np.prod(last.shape[len(kept) :])))
        found = getattr(np, kind)(rows, -1) if rows.shape[-1] else np.zeros(kept, int)
        return np.expand_dims(found, axis) if keepdims else found
    if kind in ("max", "min"):
        low, high = (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max) if x.dtype.kind in "iu" else (-np.inf, np.inf)
        return getattr(np, kind)(x, axis, keepdims=keepdims, initial=low if kind == "max" else high)
    return getattr(np, kind)(x, axis, keepdims=keepdims)


def compute(n: Node, args: list[Array], values: Values) -> Array:
    """One node's value from those of its arguments."""
    result: Any
    match n.op:
        case "const":
            result = n.value
        case "input" | "attr":
            result = values[n.value]
        case "single":
            result = np.reshape(values[n.value], ())
        case "absent":
            result = values[n.value] is None
        case "size":
            result = np.size(values[n.value])
        case "add_n":
            result = np.sum([np.asarray(item).astype(numpy_dtype(n.dtype)) for item in values[n.value]], axis=0)
        case "expand_dims":
            result = np.expand_dims(args[0], n.value)
        case "cast":
            result = convert(args[0], n.dtype, n.value)
        case "choose":
            result = args[1] if args[0] else args[2]
        case "reduce":
            result = _reduce(n.value.kind, args[0], **reduction_options(n.value, values, args[0].ndim))
        case _:
            result = OPERATIONS[n.op](*args)
    return np.asarray(result).astype(numpy_dtype(n.dtype), copy=False)


def evaluate(roots: list[Node], values: Values) -> list[Array]:
    """The roots' values. Choices on the host must be settled first (`settle`), so that no absent input is read."""
    order = walk(roots)
    last_use = {arg: n for n in order for arg in n.args}
    known: dict[Node, Array] = {}
    with np.errstate(all="ignore"):
        for n in order:
            known[n] = compute(n, [known[arg] for arg in n.args], values)
            for arg in n.args:
                if last_use[arg] is n and arg not in roots:
                    known.pop(arg, None)
    return [known[root] for root in roots]


def settle(roots: list[Node], values: Values) -> list[Node]:
    """The graph with every choice on attributes and optional inputs replaced by the branch that these values take."""

    def rule(old: Node, args: list[Node]) -> Node:
        if old.op == "choose":
            return args[1] if evaluate([args[0]], values)[0] else args[2]
        return old.with_args(args)

    return rewrite(roots, rule)
