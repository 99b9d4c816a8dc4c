"""Input values: ordinary ones from inside the formula's domain, and the edges of each dtype."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, frontier, walk
from opgen.formula.reference import Array, evaluate, known_of, numpy_dtype, settle
from opgen.formula.views.known import settled
from opgen.formula.views.shaping import view_of
from opgen.spec.model import Column, Input, Spec
from opgen.spec.samples import Shape, input_shapes, least_rank
from opgen.targets.dtypes import DTYPES, DType
from opgen.verify.arrays import storage
from opgen.verify.cases import Case
from opgen.verify.cases.indices import Indices

Range = tuple[float, float]
RANGES: list[Range] = [(-4, 4), (0.05, 4), (-0.95, 0.95), (0.05, 0.95), (1.05, 6), (-4, -0.05)]
_SPECIAL = [0, 0.5, 1, 1.5, 2, 2.5, 3, 6, 11.09, 20, 88.9, 100, 1e-4, 1e-7, 1e-20, 65504, 1e10, 1e30, 3.3e38]
_FACTORS = 2000  # of a product that are not 1 or -1. Their error bound is about an eighth of fp32's rtol
_PERIOD = 65_521  # a prime. A long tensor repeats after this many values, which no tile or core offset can hide in


def _float_edges(dtype: DType, finite: bool) -> Array:
    largest = 65504 if dtype.name == "float16" else 3.3e38
    sizes = [min(value, largest) for value in _SPECIAL] + ([] if finite else [math.inf])
    return np.array(sorted({*sizes, *(-size for size in sizes if size)}) + ([] if finite else [math.nan]))


def _int_edges(dtype: DType) -> Array:
    low, high = dtype.limits
    near = [0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 127, 255, 2049, 2**24 + 1, high // 2, high - 1, high]
    return np.array(
        sorted({v for size in near for v in (size, -size, -size - 1) if low <= v <= high}), numpy_dtype(dtype.name)
    )


@dataclass
class Data:
    spec: Spec
    column: Column
    roots: list[Node]
    finite: bool  # leaves out infinities and NaN, which a saturating SoC does not define
    given: Range | None
    indices: Collection[str] = ()  # integer inputs that get small values, since they may be indices or sizes
    divisors: Collection[str] = ()  # integer inputs that must not be 0
    is_untouched: bool = False  # the kernel is as opgen wrote it

    small: Callable[[Case], Case] | None = None  # a call like this one to try ranges on, where shapes have rules

    def __post_init__(self) -> None:
        kinds = (n.value.kind if n.op == "reduce" else n.value for n in walk(self.roots) if n.op in ("reduce", *ALONG))
        self.multiplies = any(kind in ("prod", "mul") for kind in kinds)
        self.index_values = Indices(self.roots, self.is_untouched)
        self._ranges: dict[str, dict[str, Range]] = {}

    def inputs(self, case: Case, seed: int, span: Range | None = None) -> dict[str, Any]:
        """By name: an array, a list of arrays, or None."""
        ranges = {tensor.name: span for tensor in self.spec.inputs} if span else self._domain(case)
        values = self._draw(case, ranges, rng := np.random.default_rng([seed, case.size]))
        if case.values != "edges" and not self.given:
            values |= self._for_products({**case.attrs, **values}, case)
        if case.values == "edges":
            self._meet_thresholds(case, values, rng)
        return values

    def _for_products(self, values: Mapping[str, Any], case: Case) -> dict[str, Array]:
        """Smaller operands where K is long, so that the sums stay of an ordinary size for what follows."""
        scaled = {}
        for product in (n for n in walk(self.roots) if n.op == "matmul"):
            with contextlib.suppress(ValueError, IndexError):  # a branch that this call does not take
                depth = known_of(values).of(view_of(product.args[0])).sizes[-2 if product.value[0] else -1]
                operands = frontier(product.args, lambda n: n.op not in ("viewed", "pad", "choose", "cast"))
                for name in (arg.value for arg in operands if arg.op == "input" and arg.dtype == "float"):
                    if name not in case.draws and values[name] is not None:
                        scale = 0.6 / max(depth, 1) ** 0.25
                        scaled[name] = (values[name].astype(np.float32) * scale).astype(values[name].dtype)
        return scaled

    def _meet_thresholds(self, case: Case, values: Mapping[str, Any], rng: np.random.Generator) -> None:
        """In the third quarter of each input: the numbers that the formula names, and ties with the first input."""
        named = [n.value for n in walk(self.roots) if n.op == "const"] + [*case.attrs.values()]
        named += [values[t.name].item() for t in self.spec.inputs if t.single and values[t.name] is not None]
        numbers = sorted({float(s * v) for v in named if type(v) in (int, float) and abs(v) < 2**62 for s in (1, -1)})
        numbers = [number for number in numbers if not self.given or self.given[0] <= number <= self.given[1]]
        tensors = (t for t in self.spec.inputs if not (t.single or t.value_depend or t.name in case.draws))
        tensors = (t for t in tensors if t.name not in self.index_values.lengths)
        first = None
        for tensor in tensors:
            array, dtype = values[tensor.name], DTYPES[self.column.dtypes[tensor.name]]
            if not isinstance(array, np.ndarray) or array.size < 64 or not (dtype.is_float or dtype.is_int):
                continue
            low, high = dtype.limits if dtype.is_int else (-65505, 65505) if dtype.size == 2 else (-3e38, 3e38)
            own = [
                n for n in numbers if low < n < high and (int(n) or tensor.name not in self.divisors or dtype.is_float)
            ]
            flat, part = array.reshape(-1), array.size // 8
            if own:
                flat[4 * part : 5 * part] = rng.choice(own, part).astype(array.dtype)
            if first is not None and (first.shape, first.dtype) == (flat.shape, flat.dtype):
                ties = slice(5 * part, 6 * part)
                flat[ties] = np.where(first[ties] == 0, flat[ties], first[ties])
            first = flat if first is None else first

    def _draw(self, case: Case, ranges: Mapping[str, Range], rng: np.random.Generator) -> dict[str, Any]:
        values: dict[str, Any] = {}
        tensors = [tensor.name for tensor in self.spec.inputs if not tensor.single]
        for tensor in self.spec.inputs:
            turn = tensors.index(tensor.name) if tensor.name in tensors else -1
            dtype, draw = DTYPES[self.column.dtypes[tensor.name]], case.draws.get(tensor.name)
            arrays = [
                draw.array(dtype, shape, rng)
                if draw and storage(dtype).kind != "V"
                else self._array(
                    tensor, shape, case.values if turn >= 0 else "ordinary", turn, ranges[tensor.name], rng
                )
                for shape in case.shapes_of(tensor)
            ]
            values[tensor.name] = arrays if tensor.kind == "dynamic" else arrays[0] if arrays else None
        indices = self.index_values.drawn({**case.attrs, **values}, case.values, rng)
        return values | {name: array for name, array in indices.items() if name not in case.draws}

    def _domain(self, case: Case) -> dict[str, Range]:
        """For each input, the first range that keeps the results finite."""
        names = [tensor.name for tensor in self.spec.inputs]
        if self.given or not self.roots:
            return dict.fromkeys(names, self.given or RANGES[0])
        key = repr((sorted(case.absent), [(k, v) for k, v in case.attrs.items() if not isinstance(v, list)]))
        if key not in self._ranges:
            small = self.small(case) if self.small else self._small(case)
            best = min((dict.fromkeys(names, r) for r in RANGES), key=lambda ranges: self._strays(small, ranges))
            for name in names if self._strays(small, best) else ():
                best = min(
                    (best | {name: r} for r in (best[name], *RANGES)), key=lambda ranges: self._strays(small, ranges)
                )
            self._ranges[key] = best
        return self._ranges[key]

    def _small(self, case: Case) -> Case:
        names = [tensor.name for tensor in self.spec.inputs]
        rank = max(least_rank(self.spec), *map(len, case.shapes.values()), 1)
        shapes = input_shapes(self.spec, (1,) * (rank - 1) + (64,))
        sizes = {name: tuple(min(size, 64) for size in shapes[name]) for name in names}
        axes = [t.name for t in self.spec.inputs if t.value_depend and t.name in case.draws]
        sizes |= {name: case.shapes[name] for name in axes}
        draws = {name: draw for name, draw in case.draws.items() if draw.values is None or name in axes}
        return Case(sizes, case.attrs, "ordinary", case.absent, {n: (sizes[n],) for n in names}, draws)

    def _strays(self, case: Case, ranges: Mapping[str, Range]) -> int:
        strays = 0
        for seed in range(1 + 5 * any(tensor.single for tensor in self.spec.inputs)):
            values = {**case.attrs, **self._draw(case, ranges, np.random.default_rng(seed))}
            known = known_of(values)
            if any(tensor.kind == "dynamic" for tensor in self.spec.outputs):
                values |= {t.name: values[t.name][0] for t in self.spec.inputs if t.kind == "dynamic"}
            try:
                roots = settled(self.roots, known) if self.small else settle(self.roots, values)
                inner = [n for n in walk(roots) if n.dtype == "float" and n.args]
                results = evaluate(
                    [n for n in inner if n in self.roots or self.finite or n.op == "cast"] or inner[-1:], values
                )
            except ValueError:  # a size that the spec fixes does not fit this small shape
                return 0
            strays += sum(int(np.sum(~np.isfinite(result))) for result in results)
        return strays

    def _array(self, tensor: Input, shape: Shape, kind: str, turn: int, span: Range, rng: np.random.Generator) -> Array:
        dtype, size = DTYPES[self.column.dtypes[tensor.name]], math.prod(shape)
        count = min(size, _PERIOD) if kind != "every" else size
        values: Array
        if dtype.name == "complex64":
            real = replace(self, column=Column({tensor.name: "float32"}, {}))
            parts = [real._array(tensor, shape, kind, turn + i, span, rng) for i in range(2)]
            return np.stack(parts, -1).view(np.complex64)[..., 0]
        if dtype.opaque:
            return np.zeros(shape, storage(dtype))
        if dtype.name == "bool":
            values = rng.integers(0, 2, count)
        elif kind == "every" and not self.given:
            values = np.arange(count, dtype=np.uint16).view(storage(dtype))
            with np.errstate(invalid="ignore"):
                values = np.where(np.isfinite(values.astype(np.float32)), values, values[:1]) if self.finite else values
        elif kind == "edges":
            values = self._edges(dtype, count, turn, rng)
            values = self._inside_given(values, rng)
        elif dtype.is_int:
            scale = 1 if self.given or kind == "small" else 25
            is_free = self.given or tensor.name not in self.indices
            low, high = (math.ceil(span[0] * scale), math.floor(span[1] * scale)) if is_free else (1, 3)
            low, high = (min(max(bound, dtype.limits[0]), dtype.limits[1]) for bound in (low, high))
            values = rng.integers(low, max(high, low), count, dtype=storage(dtype), endpoint=True)
        elif self.multiplies and not self.given:  # mostly 1 or -1, so that a long product stays in range and accurate
            others = rng.random(count) * size < _FACTORS
            spread = min(max(size, 1), _FACTORS) ** -0.5
            values = np.exp(rng.uniform(-spread, spread, count) * others) * rng.choice([-1, 1], count)
        else:
            is_small = kind == "small" and span[0] < 1 and not (self.given and not span[0] <= 0 <= span[1])
            values = rng.uniform(*span, count) * (1e-3 if is_small else 1) - 150 * (kind == "low" and span[0] < 0)
            if kind == "peaks":  # so few that most tiles have none
                values = np.resize(values, size)
                values[size - 1 :: -_PERIOD // 2] += 200
        if dtype.is_int and self.divisors and not self.given:  # neither 1 / 0 nor MIN / -1 has a defined result
            undefined = (values == dtype.limits[0]) & (values != 0) | (values == 0) & (tensor.name in self.divisors)
            values = np.where(undefined, values.dtype.type(1), values)
        with np.errstate(over="ignore"):
            return np.resize(values.astype(storage(dtype)), shape)

    def _inside_given(self, values: Array, rng: np.random.Generator) -> Array:
        """Those outside the user's range become one of its ends, or a value inside."""
        if not self.given:
            return values
        low, high = self.given
        if values.dtype.kind in "iu":
            limits = np.iinfo(values.dtype)
            low, high = (
                min(max(end, limits.min), limits.max * (1 - 2**-52)) for end in (math.ceil(low), math.floor(high))
            )
        inside = np.clip(low + (high - low) * rng.uniform(-0.05, 1.05, values.size), low, high)
        return np.where((values >= low) & (values <= high), values, inside.astype(values.dtype))

    def _edges(self, dtype: DType, count: int, turn: int, rng: np.random.Generator) -> Array:
        """First every pair of special values, and then values of every magnitude."""
        if dtype.is_int:
            special = _int_edges(dtype)
            values = rng.integers(*dtype.limits, count, dtype=special.dtype, endpoint=True)
            values >>= rng.integers(0, 8 * dtype.size, count).astype(special.dtype) * rng.integers(0, 2, count).astype(
                special.dtype
            )
        else:
            special = _float_edges(dtype, self.finite)
            reach = 11 if dtype.name == "float16" else 80
            values = np.exp(rng.uniform(-1, 1, count) * rng.choice([3, reach], count)) * rng.choice([-1, 1], count)
        at = np.arange(min(count // 2, len(special) ** 2))
        values[at] = special[
            (at // len(special) ** turn if turn < 2 else rng.integers(0, len(special), len(at))) % len(special)
        ]
        return values
