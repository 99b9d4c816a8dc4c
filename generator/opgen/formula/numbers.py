"""NumPy's arithmetic on single Python numbers, where Python's own differs or raises."""

from __future__ import annotations

import math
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
    if dtype in ("bool", "complex64"):
        return bool(value) if dtype == "bool" else complex(value)
    low, high = DTYPES["int64" if dtype == "int" else dtype].limits
    if isinstance(value, float):
        return 0 if math.isnan(value) else int(min(max(value, low), high))
    return (int(value) - low) % (high - low + 1) + low


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(INF, b)


def power(a: Any, b: Any) -> Any:
    if isinstance(a, int):
        return pow(a, b, 2**64) if b >= 0 else (a ** (b % 2) if abs(a) == 1 else 0)
    try:
        return math.pow(a, b)
    except (OverflowError, ValueError) as error:
        if a != 0 and isinstance(error, ValueError):
            return NAN
        return math.copysign(INF, a) if b % 2 == 1 else INF


def erfinv(x: float) -> float:
    from statistics import NormalDist

    return x * INF if abs(x) == 1 else NormalDist().inv_cdf((x + 1) / 2) / math.sqrt(2)


def fmod(a: Any, b: Any) -> Any:
    if isinstance(a, float):
        return math.fmod(a, b)
    return b and abs(a) % abs(b) * (1 if a > 0 else -1)


def logarithm(function: Callable[[float], float], pole: float = 0.0) -> Callable[[float], float]:
    return lambda x: -INF if x == pole else function(x)


def rounding(function: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(function(x), x) if math.isfinite(x) else x


def floor_divide(a: Any, b: Any) -> Any:
    return a // b if b else divide(a, b) if isinstance(a, float) else 0


def mod(a: Any, b: Any) -> Any:
    return a % b if b else NAN if isinstance(a, float) else 0


def shift_left(a: int, b: int) -> int:
    return a << b if 0 <= b < 64 else 0


def shift_right(a: int, b: int) -> int:
    return a >> (b if 0 <= b < 64 else 64)


def minimum(a: Any, b: Any) -> Any:
    return b if b != b else min(a, b)


def maximum(a: Any, b: Any) -> Any:
    return b if b != b else max(a, b)


def choose(condition: bool, a: Any, b: Any) -> Any:
    return a if condition else b


def sign(x: Any) -> Any:
    return x if x != x else type(x)((x > 0) - (x < 0))


def rsqrt(x: float) -> float:
    return divide(1.0, math.sqrt(x))


def sinh(x: float) -> float:
    return math.copysign(INF, x) if abs(x) > 710.47 else math.sinh(x)


def atanh(x: float) -> float:
    return x * INF if abs(x) == 1 else math.atanh(x)


def sigmoid(x: float) -> float:
    return math.exp(min(x, 0.0)) / (1 + math.exp(-abs(x)))


def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))
