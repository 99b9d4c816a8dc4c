"""How far a right kernel with fp32 intermediates may be from the float64 value, element by element.

Each node gets a bound: its own rounding, plus what its value moves by when each argument moves by that one's bound.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opgen.formula import language
from opgen.formula.along.meaning import meaning_of
from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, node, walk
from opgen.formula.operations import MOVES
from opgen.formula.product import values as product
from opgen.formula.promotion import integer_quotient
from opgen.formula.reference import Array, Values, compute, reduction_options
from opgen.formula.rounding import DEVIATIONS, HUGE, LOG_RANGE, TINY, ULP, logs_of, same, sizes_of
from opgen.targets.dtypes import INTEGERS

_ROUNDED_ONCE = ("const", "attr", "add", "sub", "mul", "cast")
_ULPS = dict.fromkeys(language.FLOAT_FUNCTIONS, 16) | dict.fromkeys(("div", "sqrt", "exp", "log", "floordiv", "mod"), 2)
_MAY_OVERFLOW = ("add", "sub", "mul", "exp", "expm1", "sinh", "cosh", "hypot", "cast", "pow")
MAX_ANGLE = 65504.0
MAX_QUOTIENT = 2.0**44


@dataclass(frozen=True)
class Doubt:
    bound: Array  # infinite where nothing can be said
    culprit: Node  # where most elements first lose their accuracy


def _distance(a: Array, b: Array) -> Array:
    return np.where(
        same(a, b), 0.0, np.nan_to_num(np.abs(a.astype(float) - b.astype(float)), nan=np.inf, posinf=np.inf)
    )


def _inherited(n: Node, value: Array, args: list[Array], bounds: list[Array], values: Values) -> Array:
    if n.op == "reduce":
        return _reduced(n, value, args[0], np.broadcast_to(bounds[0], args[0].shape), values)
    if n.op in ("real", "imag", "complex") or (n.dtype == "complex64" and n.op == "where"):
        sizes = [
            np.where(bound > 0, np.inf, 0) if arg.dtype == "bool" else bound
            for arg, bound in zip(n.args, bounds, strict=True)
        ]
        return np.asarray(sum(sizes))
    if n.op in (*MOVES, "expand_dims") and any(bound.any() for bound in bounds):  # the bounds move as the values do
        moved = [
            np.broadcast_to(bound, arg.shape) if source.dtype not in ("int", "list") else arg
            for source, arg, bound in zip(n.args, args, bounds, strict=True)
        ]
        return compute(node(n.op, n.args, "float", n.value), moved, values)
    if n.op in language.COMPARISONS and n.args[0].dtype != "string":
        slack = bounds[0] + bounds[1]
        return ((slack > 0) & ~(_distance(*args) > slack)).astype(float)
    total: Array = np.zeros(())
    for i, bound in enumerate(bounds):
        if bound.any():
            if n.args[i].dtype == "float":
                moved = [args[i] - bound, args[i] + bound]
                if np.isinf(bound).any():  # it may be anything, whatever it is in float64
                    moved += [np.where(np.isinf(bound), anything, args[i]) for anything in (0.0, 1.0, np.nan)]
            elif n.args[i].dtype == "bool":
                moved = [args[i] ^ (bound > 0)]
            else:  # an integer in doubt may wrap to anything
                total = total + np.where(bound > 0, np.inf, 0)
                continue
            changes = (_distance(compute(n, [*args[:i], arg, *args[i + 1 :]], values), value) for arg in moved)
            total = total + np.maximum.reduce(np.broadcast_arrays(*changes))
    # The ends of an interval say nothing of a pole or a period inside it, nor of two doubts that meet.
    blind: Any = False
    if n.op in ("div", "floordiv", "mod", "fmod", "atan2", "pow") and n.dtype == "float":
        side = 0 if n.op in ("atan2", "pow") else 1
        blind = ((bounds[side] > 0) & (bounds[side] >= np.abs(args[side]))) | (
            np.signbit(args[side]) & (args[side] == 0)
        )
    if n.op in ("mod", "fmod"):
        slack, rest = bounds[0] + bounds[1] * np.abs(args[0] / args[1]), np.abs(np.fmod(args[0], args[1]))
        to_jump = np.where(np.abs(args[0]) < np.abs(args[1]) / 2, np.inf, np.minimum(rest, np.abs(args[1]) - rest))
        blind = blind | (slack > 0.1 * np.abs(args[1])) | ((slack > 0) & (slack >= to_jump))
    elif n.op in ("sin", "cos", "tan"):
        blind = (bounds[0] > 0.1) | ((n.op == "tan") & (bounds[0] > 0) & (bounds[0] >= np.abs(np.cos(args[0]))))
    elif n.op in ("and", "or"):
        blind = (bounds[0] > 0) & (bounds[1] > 0)
    elif n.op == "where":
        total = total + np.where(bounds[0] > 0, bounds[1] + bounds[2], 0)
    elif n.op == "mul":
        total = total + np.where((bounds[0] > 0) & (bounds[1] > 0), bounds[0] * bounds[1], 0)
        blind = np.isinf(bounds[0]) | np.isinf(bounds[1])
    return np.where(blind, np.inf, total)


def _product(value: Array, x: Array, bound: Array, options: dict[str, Any], count: int) -> Array:
    """docs/accuracy.md derives this."""
    size = np.abs(x)
    inexact = np.sum((np.frexp(size)[0] != 0.5) | (bound > 0), **options)  # a power of two multiplies exactly
    largest = np.prod(size + bound, **options) * (1 + ULP / 2) ** np.maximum(inexact - 1, 0)
    error = np.nan_to_num(largest - np.abs(value))
    # The logarithms of the largest partial product, and of one over the smallest.
    logs = logs_of(x)
    chance = DEVIATIONS * np.sqrt(np.sum(logs**2, **options))
    rise, fall = (
        np.minimum(np.sum(np.maximum(side, 0), **options), np.maximum(np.sum(side, **options), 0) + chance)
        for side in (logs, -logs)
    )
    underflow = np.where(fall > LOG_RANGE, np.abs(value) + count * TINY * ULP * np.exp(rise), 0)
    return np.where(rise > LOG_RANGE, np.inf, error + underflow)


def _reduced(n: Node, value: Array, x: Array, bound: Array, values: Values) -> Array:
    options, kind = reduction_options(n.value, values, x.ndim), n.value.kind
    count = max(math.prod(x.shape[axis] for axis in options["axis"]), 1)
    worst = np.max(bound, **options, initial=0.0)
    if n.args[0].dtype != "float":
        return np.where(worst > 0, np.inf, 0)
    if kind in ("sum", "mean"):
        size = np.sum(np.abs(x), **options, where=np.isfinite(x))
        total = np.where(size > HUGE, np.inf, np.sum(bound, **options) + 2 * ULP * size)
        return total / count if kind == "mean" else total
    if kind == "prod":
        return np.where(np.isinf(worst), np.inf, _product(value, x, bound, options, count))
    if kind.startswith("arg"):
        best = getattr(np, kind[3:])(x, options["axis"], keepdims=True, initial=-np.inf if "max" in kind else np.inf)
        rivals = np.sum(np.abs(x - best) <= 2 * np.max(bound, options["axis"], keepdims=True, initial=0), **options)
        return np.where((worst > 0) & (rivals > 1), np.inf, 0)
    return worst + (4 * ULP * (1 + np.nan_to_num(np.abs(value), posinf=0)) if kind == "logsumexp" else 0)


def _own(n: Node, value: Array, args: list[Array], inherited: Array) -> Array:
    size = sizes_of(value)
    error = np.where(size < TINY, size, 0)  # subnormals may be flushed
    if n.op in _ROUNDED_ONCE:
        exact = np.nan_to_num(np.abs(value.astype(np.float32) - value), posinf=0)
        if n.op == "cast" and n.args[0].dtype in ("int64", "uint64"):
            exact = size * ULP * (size > 2**24)
        return error + np.where(inherited > 0, size * ULP / 2, exact)
    if n.op == "add_n":
        return error + 4 * ULP * size
    if n.op == "pow":
        return error + size * ULP * (16 + 4 * np.abs(np.log(np.maximum(size, TINY))))
    error = error + size * ULP * _ULPS.get(n.op, 0)
    if n.op in ("sin", "cos", "tan"):
        return np.where(
            (np.abs(args[0]) > MAX_ANGLE) & np.isfinite(args[0]),
            np.inf,
            error + np.abs(np.nan_to_num(args[0], posinf=0, neginf=0)) * 2.0**-50 * (1 + size**2),
        )
    if n.op in ("mod", "fmod", "floordiv"):
        past = (
            (np.abs(args[0]) > MAX_QUOTIENT * np.abs(args[1]))
            | (np.abs(args[0]) > HUGE / 2)
            | (np.abs(args[1]) < TINY * 2**24)
        )
        return np.where(past & (args[1] != 0) & np.isfinite(args[0]), np.inf, error)
    return error


def _adds_a_bias(n: Node) -> bool:
    return (n.op, n.dtype) == ("add", "int32") and {arg.op for arg in n.args} == {"matmul", "input"}


def doubt(root: Node, values: Values, saturating: bool = False, any_order: bool = False) -> Doubt:
    """With `saturating`, fp32 holds no infinity or NaN, so nothing is known of what follows from one.

    `any_order` is for a kernel that may settle ties, and add along an axis, in another order than opgen's do.
    """
    known: dict[Node, Array] = {}
    bounds: dict[Node, Array] = {}
    loose: dict[Node, Array] = {}
    blame: dict[Node, int] = {}
    last = (root, *root.args) if root.op == "cast" and root.dtype == "float" else (root,)
    with np.errstate(all="ignore"):
        for n in walk([root]):
            args = [known[arg] for arg in n.args]
            value = known[n] = compute(n, args, values)
            if n.op in (*ALONG, "matmul"):
                own = [np.broadcast_to(bounds[arg], known[arg].shape).astype(float) for arg in n.args]
                bound = (meaning_of(n).bound if n.op in ALONG else product.bound)(n, value, args, own, any_order)
            else:
                bound = _inherited(n, value, args, [bounds[arg] for arg in n.args], values)
                if _adds_a_bias(n):
                    wraps = args[0].astype(np.int64) + args[1] != value  # where the cube's bias saturates
                    bound = np.where(wraps, np.inf, bound)
            sides = integer_quotient(n.args[0], n.dtype) if n.op == "cast" and n.dtype in INTEGERS else ()
            if sides and not any(bounds[side].any() for side in sides):
                # No rounding excuses it, as far as the reference's float64 holds each side.
                bound = np.where(np.maximum(*(np.abs(known[side] + 0.0) for side in sides)) < 2**53, 0, bound)
            if n.dtype == "float":
                bound = bound + _own(n, value, args, bound)
                if n not in last:
                    overflowed = np.isfinite(value) & (np.abs(value) > HUGE)
                    if n.op in _MAY_OVERFLOW or n.op == "div":
                        ordinary = np.logical_and.reduce(
                            np.broadcast_arrays(*(np.isfinite(a) & (a != 0) for a in args))
                        )
                        overflowed = overflowed | (np.isinf(value) & ordinary)
                    lost = saturating and n.op != "const" and ~np.isfinite(value)
                    bound = np.where(overflowed | lost, np.inf, bound)
            bounds[n] = np.nan_to_num(bound, nan=np.inf, posinf=np.inf)
            if n.dtype not in ("string", "list"):
                loose[n] = bounds[n] > np.nan_to_num(np.abs(value + 0.0)) * 2.0**-14
                before = sum(
                    int(loose[arg].sum()) * loose[n].size // max(loose[arg].size, 1) for arg in n.args if arg in loose
                )
                blame[n] = int(loose[n].sum()) - before
    return Doubt(bounds[root], max(blame, key=lambda n: (blame[n], bool(n.args))))


def spell(n: Node, depth: int = 3) -> str:
    """A node as formula text, for a message."""
    if not n.args:
        return f"{n.value:g}" if isinstance(n.value, float) else str(n.value)
    if n.op in ("cast", "viewed"):
        return spell(n.args[0], depth)
    args = [spell(arg, depth - 1) if depth or not arg.args else "..." for arg in n.args]
    if n.op in language.SYMBOLS:
        parts = (f"({text})" if arg.op in language.SYMBOLS else text for arg, text in zip(n.args, args, strict=True))
        return f" {language.SYMBOLS[n.op]} ".join(parts)
    if row := ALONG.get(n.op):
        return f"{row.functions[n.value]}({row.named(args)['data']}, ...)"
    return f"{n.value.kind if n.op == 'reduce' else n.op}({', '.join(args)})"
