"""How the judge holds tensors. A port's value is an array, a list of arrays, or None."""

from __future__ import annotations

from typing import Any

import numpy as np

from opgen.formula.reference import Array, numpy_dtype
from opgen.targets.dtypes import DType


def storage(dtype: DType) -> np.dtype[Any]:
    return np.dtype((np.void, dtype.size)) if dtype.opaque and dtype.name != "complex64" else numpy_dtype(dtype.name)


def as_list(value: Any) -> list[Array]:
    return [] if value is None else value if isinstance(value, list) else [value]
