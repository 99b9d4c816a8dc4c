"""Typed operations on single Python numbers: for folding constants, and for the examples' expected values.

`opgen new` must start quickly, so this does without NumPy. A test holds it to the NumPy reference.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from opgen.targets.dtypes import DTYPES

INF, NAN = math.inf, math.nan


def round_to(value: float, dtype: str) -> float:
    if dtype == "bfloat16":
        if not math.isfinite(value) or value == 0:
            return value
        step = 2.0 ** (max(math.frexp(value)[1], -125) - 8)
        return round_to(round(value / step) * step, "float32")
    code = {"float16": "<e", "float32": "<f"}.get(dtype, "<d")
    try:
        return float(struct.unpack(code, struct.pack(code, value))[0])
    except OverflowError:
        return math.copysign(INF, value)


def convert(value: Any, dtype: str, stored: str | None = None) -> Any:
    """Integers wrap. A float truncates and saturates on its way to an integer."""
    if dtype == "float":
        return round_to(float(value), stored or "float64")
    if dtype == "bool":
        return bool(value)
    low, high = DTYPES["int64" if dtype == "int" else dtype].limits
    if isinstance(value, float):
        return 0 if math.isnan(value) else int(min(max(value, low), high))
    return (int(value) - low) % (high - low + 1) + low


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(INF, b)


def _power(a: Any, b: Any) -> Any:
    if isinstance(a, int):
        return pow(a, b, 2**64) if b >= 0 else (a ** (b % 2) if abs(a) == 1 else 0)
    try:
        return math.pow(a, b)
    except (OverflowError, ValueError) as error:
        if a != 0 and isinstance(error, ValueError):
            return NAN
        return math.copysign(INF, a) if b % 2 == 1 else INF


def _erfinv(x: float) -> float:
    from statistics import NormalDist

    return x * INF if abs(x) == 1 else NormalDist().inv_cdf((x + 1) / 2) / math.sqrt(2)


def _fmod(a: Any, b: Any) -> Any:
    if isinstance(a, float):
        return math.fmod(a, b)
    return b and abs(a) % abs(b) * (1 if a > 0 else -1)


def _logarithm(function: Callable[[float], float], pole: float = 0.0) -> Callable[[float], float]:
    return lambda x: -INF if x == pole else function(x)


def _rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


_SAME_NAME = "sqrt exp expm1 sin cos tan asin acos atan sinh cosh tanh asinh acosh erf erfc atan2 hypot isnan isinf"
OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in (*_SAME_NAME.split(), "isfinite")},
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs", "invert")},
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")},
    **{name: _logarithm(getattr(math, name)) for name in ("log", "log2", "log10")},
    **{name: _rounding(getattr(math, name)) for name in ("floor", "ceil", "trunc")},
    "round": _rounding(round),
    "log1p": _logarithm(math.log1p, -1.0),
    "div": _divide,
    "floordiv": lambda a, b: a // b if b else (_divide(a, b) if isinstance(a, float) else 0),
    "mod": lambda a, b: a % b if b else (NAN if isinstance(a, float) else 0),
    "fmod": _fmod,
    "pow": _power,
    "bitand": operator.and_,
    "bitor": operator.or_,
    "and": operator.and_,
    "or": operator.or_,
    "not": operator.not_,
    "shl": lambda a, b: a << b if 0 <= b < 64 else 0,
    "shr": lambda a, b: a >> (b if 0 <= b < 64 else 64),
    "min": lambda a, b: b if b != b else min(a, b),
    "max": lambda a, b: b if b != b else max(a, b),
    "sign": lambda x: x if x != x else type(x)((x > 0) - (x < 0)),
    "rsqrt": lambda x: _divide(1.0, math.sqrt(x)),
    "atanh": lambda x: x * INF if abs(x) == 1 else math.atanh(x),
    "erfinv": _erfinv,
    "sigmoid": lambda x: math.exp(min(x, 0.0)) / (1 + math.exp(-abs(x))),
    "softplus": lambda x: max(x, 0.0) + math.log1p(math.exp(-abs(x))),
    "where": lambda condition, a, b: a if condition else b,
    "choose": lambda condition, a, b: a if condition else b,
}


def apply(op: str, args: list[Any], dtype: str, value: Any = None) -> Any:
    if op == "cast":
        return convert(args[0], dtype, value)
    try:
        result = OPERATIONS[op](*args)
    except OverflowError:
        result = math.copysign(INF, args[0]) if op == "sinh" else INF
    except ValueError:
        result = NAN
    return result if dtype in ("float", "string") else convert(result, dtype)
