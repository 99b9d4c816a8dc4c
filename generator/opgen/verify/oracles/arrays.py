"""The oracle of one call whose outputs somebody has already computed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opgen.cpu.request import Array
from opgen.spec.model import Column
from opgen.targets.dtypes import DTYPES
from opgen.verify.arrays import storage
from opgen.verify.oracles import Expected, Oracle, Stated


def as_stored(values: Array, dtype: str) -> Array:
    """Rounded or wrapped to the dtype. Floats are then held as float64."""
    with np.errstate(all="ignore"):
        if DTYPES[dtype].is_float:
            return values.astype(float).astype(storage(DTYPES[dtype])).astype(float)
        whole = values.astype(np.int64) if DTYPES[dtype].is_int and values.dtype.kind not in "iub" else values
        return whole.astype(storage(DTYPES[dtype]))


class ArrayOracle(Oracle):
    states_shapes = False

    def __init__(self, arrays: Mapping[str, Sequence[Array]], column: Column) -> None:
        self._expected = [
            Expected(f"{name}[{i}]" if len(items) > 1 else name, as_stored(array, column.dtypes[name]))
            for name, items in arrays.items()
            for i, array in enumerate(items)
        ]

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated) -> Sequence[Expected]:
        operands = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}
        return [replace(item, operands=operands) for item in self._expected]
