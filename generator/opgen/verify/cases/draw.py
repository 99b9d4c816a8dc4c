"""Values that somebody asked for: a range, a distribution, or the very numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opgen.base.errors import InputError
from opgen.formula.reference import Array
from opgen.i18n import _
from opgen.spec.model import Input
from opgen.spec.samples import Shape
from opgen.targets.dtypes import DType
from opgen.verify.arrays import storage

_Sampler = Callable[[np.random.Generator, float, float, int], Array]
# msopst's. For normal and laplace, the two numbers are the centre and the scale.
DISTRIBUTIONS: dict[str, _Sampler] = {
    "uniform": lambda rng, a, b, n: a + rng.random(n) * (b / 2 - a / 2) * 2,
    "normal": lambda rng, a, b, n: rng.normal(a, abs(b), n),
    "laplace": lambda rng, a, b, n: rng.laplace(a, abs(b), n),
    "beta": lambda rng, a, b, n: a + rng.beta(2, 2, n) * (b - a),
    "triangular": lambda rng, a, b, n: a + rng.triangular(0, 0.5, 1, n) * (b - a),
    "relu": lambda rng, a, b, n: np.maximum(rng.uniform(a, b, n), 0),
    "sigmoid": lambda rng, a, b, n: 0.5 + 0.5 * np.tanh(rng.uniform(a, b, n) / 2),
    "tanh": lambda rng, a, b, n: np.tanh(rng.uniform(a, b, n)),
    "softmax": lambda rng, a, b, n: (weights := np.exp(rng.uniform(a, b, n) - b)) / (weights.sum() or 1),
}


@dataclass(frozen=True, eq=False)
class Draw:
    low: float = 0
    high: float = 1
    distribution: str = "uniform"
    values: Array | Path | None = None  # the numbers, or a file of raw bytes
    where: str = "--range"

    def fixed_shape(self, tensor: Input) -> Shape | None:
        """The shape of the very numbers. A lone one fills a tensor of any shape, unless the host reads it."""
        values = self.values
        return values.shape if isinstance(values, np.ndarray) and (values.size > 1 or tensor.value_depend) else None

    def array(self, dtype: DType, shape: Shape, rng: np.random.Generator) -> Array:
        size = math.prod(shape)
        if self.values is not None:
            given = np.fromfile(self.values, storage(dtype)) if isinstance(self.values, Path) else self.values
            if given.size not in (1, size):
                raise InputError.at(
                    self.where, _("there are {0} values, and the shape {1} takes {2}.", given.size, shape, size)
                )
            values = np.resize(given, size)
        elif dtype.name == "complex64":
            values = self._floats(size, rng) + 1j * self._floats(size, rng)
        elif dtype.is_float:
            values = self._floats(size, rng)
        elif self.distribution == "uniform":
            values = self._integers(dtype, size, rng)
        else:
            values = np.clip(self._floats(size, rng), *_limits(dtype))
        with np.errstate(all="ignore"):
            return values.astype(storage(dtype)).reshape(shape)

    def _floats(self, size: int, rng: np.random.Generator) -> Array:
        """Ends that are not finite mean what they do in cann-bench."""
        if math.isnan(self.low) or math.isnan(self.high):
            return np.where(rng.random(size) < 0.5, np.nan, rng.uniform(-1, 1, size))
        low = self.low if math.isfinite(self.low) else min(-1, self.high - 1 if math.isfinite(self.high) else -1)
        high = self.high if math.isfinite(self.high) else max(1, low + 1)
        values, part = DISTRIBUTIONS[self.distribution](rng, low, high, size), max(size // 20, 1)
        if math.isinf(self.low):
            values[:part] = self.low
        if math.isinf(self.high):
            values[-part:] = self.high
        return values

    def _integers(self, dtype: DType, size: int, rng: np.random.Generator) -> Array:
        least, most = _limits(dtype)
        low = least if math.isnan(self.low) else math.ceil(min(max(self.low, least), most))
        high = most if math.isnan(self.high) else math.floor(min(max(self.high, least), most))
        if low > high:
            raise InputError.at(self.where, _("there is no whole number from {0:g} to {1:g}.", self.low, self.high))
        return rng.integers(low, high, size, dtype=storage(dtype), endpoint=True)


def _limits(dtype: DType) -> tuple[int, int]:
    return dtype.limits if dtype.is_int else (0, 1)
