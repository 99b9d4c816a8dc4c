"""Element types, with their names in each language that opgen writes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class DType:
    name: str  # NumPy's name
    short: str  # what users type
    cpp: str  # in a kernel
    suffix: str  # after DT_ and ACL_
    code: int  # ge::DataType and aclDataType
    size: int

    @property
    def is_float(self) -> bool:
        return "float" in self.name

    @property
    def is_int(self) -> bool:
        return self.name.startswith(("int", "uint"))

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value of an integer type."""
        bits = 8 * self.size
        return (0, 2**bits - 1) if self.name.startswith("u") else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)

    @property
    def held(self) -> DType:
        """That of a kernel's tensors for it, and so the one that a copy must support."""
        return DTYPES["uint64" if self.name == "complex64" else stored_type(self.name)]

    @property
    def opaque(self) -> bool:
        """Whether a kernel can only move its bytes, because the toolkit gives it no usable DTYPE_ macro."""
        return not (self.is_float or self.is_int or self.name == "bool")


def stored_type(dtype: str) -> str:
    """Few calls accept bool tensors, so the kernel holds them as uint8."""
    return "uint8" if dtype == "bool" else dtype


def _plain(name: str, code: int, size: int, cpp: str = "") -> DType:
    return DType(name, name, cpp or f"{name}_t", name.upper(), code, size)


DTYPES: dict[str, DType] = {
    dtype.name: dtype
    for dtype in (
        DType("float16", "fp16", "half", "FLOAT16", 1, 2),
        DType("bfloat16", "bf16", "bfloat16_t", "BF16", 27, 2),
        DType("float32", "fp32", "float", "FLOAT", 0, 4),
        DType("float64", "double", "double", "DOUBLE", 11, 8),
        _plain("int8", 2, 1),
        _plain("uint8", 4, 1),
        _plain("int16", 6, 2),
        _plain("uint16", 7, 2),
        _plain("int32", 3, 4),
        _plain("uint32", 8, 4),
        _plain("int64", 9, 8),
        _plain("uint64", 10, 8),
        _plain("bool", 12, 1, "bool"),
        _plain("complex32", 33, 4, "uint32_t"),
        _plain("complex64", 16, 8, "uint64_t"),
        _plain("complex128", 17, 16, "uint64_t"),
        _plain("qint8", 18, 1, "int8_t"),
        _plain("qint16", 19, 2, "int16_t"),
        _plain("qint32", 20, 4, "int32_t"),
        _plain("quint8", 21, 1, "uint8_t"),
        _plain("quint16", 22, 2, "uint16_t"),
    )
}
BY_CODE: dict[int, DType] = {dtype.code: dtype for dtype in DTYPES.values()}
INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")  # narrowest first
FORMULA_DTYPES = ("float16", "bfloat16", "float32", *INTEGERS, "bool", "complex64")

_SPELLINGS = {
    **{word.lower(): d for d in DTYPES.values() for word in (d.name, d.short, d.suffix)},
    **{word: DTYPES[name] for word, name in (("half", "float16"), ("f16", "float16"), ("f32", "float32"))},
    "fp64": DTYPES["float64"],
}


def find_dtype(spelling: str) -> DType | None:
    return _SPELLINGS.get(re.sub(r"^(ge::)?(dt_|acl_|torch\.|np\.)|_t$", "", spelling.strip().lower()))


def shorts(names: Iterable[str]) -> str:
    """Such as fp16/bool."""
    return "/".join(dict.fromkeys(DTYPES[name].short for name in names))
