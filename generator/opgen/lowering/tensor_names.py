"""What a stage's tensors are called in C++."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opgen.cxx.naming import camel_case, is_reserved
from opgen.lowering.program import Field, Number

_TEMPORARIES = {"float32": "tmp", "float16": "tmpHalf", "bfloat16": "tmpBf16", "int64": "tmpLong", "mask": "mask"}
_NUMBERS = {0: "zero", 1: "one", 2: "two", -1: "minusOne", -2: "minusTwo", 0.5: "oneHalf", 0.25: "quarter"}
_MASKS: dict[float, str] = {-4096: "highBits", -(2**31): "signBit"}
# What the templates declare around a stage.
_OWN = ("count", "results", "countPadded", "resultsPadded", "offset", "tile", "at", "pass", "item", "assert",
        "piece", "loaded")  # fmt: skip
_LONGEST = 24


def temporary(dtype: str) -> str:
    return _TEMPORARIES.get(dtype, "tmpInt")


def constant(value: Number | Field) -> str:
    if isinstance(value, Field):
        return value.name
    if value.dtype == "int32" and value.value in _MASKS:
        return _MASKS[value.value]
    return _NUMBERS.get(value.value, "constant" if "float" in value.dtype else "intConstant")


def argument(function: str, position: int) -> str:
    """For a value that has no name, and goes into a function such as ComputeErf."""
    stem = re.sub(r"^Compute|Times|Rough|Fp16|\d+$", "", function)
    ending = "Factor" if position and "Times" in function else f"Arg{position + 1}" if position else "Arg"
    return stem[0].lower() + stem[1:] + ending


def of_value(name: str) -> str:
    """For a name in the formula. One that C++ could not take gives none."""
    own = camel_case(name)
    if not re.fullmatch(r"[a-z][A-Za-z0-9]*", own) or len(own) > _LONGEST:
        return ""
    return f"{own}Value" if is_reserved(own) else own


class TensorNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = {*_OWN, *taken}

    def new(self, name: str) -> str:
        joint = "_" if name[-1].isdigit() else ""
        candidates = (f"{name}{joint}{i}" if i > 1 else name for i in range(1, len(self.taken) + 2))
        found = next(candidate for candidate in candidates if candidate not in self.taken)
        self.taken.add(found)
        return found
