"""A task of cann-bench: what its proto.yaml says of comparing, and its own accuracy rule."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from opgen.cpu.request import Array
from opgen.cxx.naming import plain
from opgen.spec import document
from opgen.spec.bench import is_bench
from opgen.spec.model import Column, Spec
from opgen.targets.tolerances import TOLERANCES
from opgen.verify.oracles import Expected, Stated
from opgen.verify.oracles.arrays import as_stored
from opgen.verify.oracles.function import Computed, FunctionOracle
from opgen.verify.oracles.reference import Function, Reference, bound

# As powers of two: the threshold; what is small, and the error allowed there; what may be cancellation.
_LIMITS = {"float16": (-10, -11, -16, -5), "bfloat16": (-7, -8, -16, -3), "float32": (-13, -14, -30, -8)}


def task_beside(path: Path | None) -> dict[str, Any]:
    proto = path and path.with_name("proto.yaml")
    data = document.load(proto).data if proto and proto.is_file() else None
    return dict(data["operator"]) if data and is_bench(data) else {}


def passes(actual: Array, item: Computed, dtype: str, threshold: float | None) -> bool:
    if dtype not in _LIMITS:
        return bool(np.all(np.abs(actual.astype(float) - item.result.astype(float)) <= (threshold or 0)))
    usual, small, small_error, cancelling = (2.0**power for power in _LIMITS[dtype])
    limit, got, wanted = usual if threshold is None else threshold, actual.astype(float), item.result
    both_infinite = np.isinf(got) & np.isinf(wanted)
    if (np.isnan(got) != np.isnan(wanted)).any() or (got != wanted)[both_infinite].any():
        return False
    judged, largest = ~(both_infinite | np.isnan(got)), TOLERANCES[dtype].largest
    got, wanted = (np.clip(array[judged], -largest, largest) for array in (got, wanted))
    scale = np.abs(wanted) + 1e-7
    error = np.abs(got - wanted) / scale
    if not error.any() or limit == 0 or (error.mean() < limit and error.max() < 10 * limit):
        return not error.any() or limit > 0
    native = item.in_own_dtype()
    on_cpu = as_stored(native, dtype)[judged] if native is not None and native.shape == judged.shape else wanted
    is_small = np.abs(wanted) < small
    cancels = ~is_small & (np.abs(wanted) < cancelling) & (np.abs(got) < cancelling)
    allowed = np.where(is_small, small_error, 10 * limit * scale)
    ours, theirs = (np.abs(values - wanted) > allowed for values in (got, on_cpu))
    regions = ((is_small, 1), (cancels, 1), (~is_small & ~cancels, 0))
    return all(ours[region].sum() <= 2 * max(theirs[region].sum(), floor) for region, floor in regions)


class BenchOracle(FunctionOracle):
    def __init__(
        self,
        reference: Reference,
        spec: Spec,
        column: Column,
        task: Mapping[str, Any],
        stated: Collection[object] | None,
    ) -> None:
        """`stated` has the attributes that a case gives. For the others the function has its own defaults."""
        super().__init__(reference, spec, column)
        self.stated = stated
        rows = (row if isinstance(row, dict) else {} for row in task.get("outputs") or ())
        self.outputs = {tensor.name: row for tensor, row in zip(spec.outputs, rows, strict=False)}
        self.inputs = [row.get("name") for row in task.get("inputs") or () if isinstance(row, dict)]
        self.thresholds = task.get("precision_thresholds") or {}

    def arguments(
        self, function: Function, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated
    ) -> tuple[list[Any], dict[str, Any]]:
        left_out = {attr.name for attr in self.spec.attrs if self.stated is not None and attr.name not in self.stated}
        inputs = {name: None if isinstance(value, list) and not value else value for name, value in inputs.items()}
        return super().arguments(function, inputs, {k: v for k, v in attrs.items() if k not in left_out}, stated)

    def pairs(self, expected: Sequence[Expected], actual: Sequence[Array]) -> list[tuple[Expected, Array]]:
        found: list[tuple[Expected, Array]] = []
        for item, array in self._rewritten(super().pairs(expected, actual)):
            row = self.outputs.get(item.port, {})
            if isinstance(gather := row.get("index_gather"), dict) and isinstance(item, Computed):
                found.append((item, self._with_ties_settled(item, array, gather)))
            elif row.get("compare") is not False:
                dtype = self.column.dtypes[item.port]
                if dtype not in _LIMITS and isinstance(item, Computed):  # a rounding near a tie may go either way
                    item = replace(item, slack=self.thresholds.get(dtype) or 0)
                found.append((item, array))
        return found

    def _rewritten(self, pairs: list[tuple[Expected, Array]]) -> list[tuple[Expected, Array]]:
        """By the get_output hook, on both sides."""
        hook, first = self.reference.hooks.get("get_output"), pairs[0][0]
        if hook is None or not isinstance(first, Computed):
            return pairs

        def rewrite(arrays: Sequence[Array]) -> list[Array]:
            arguments = bound(hook, [self.reference.tensor(array) for array in arrays], first.attrs)
            return [array for _name, array in self.by_output(self.reference.call(hook, *arguments), hook)]

        wanted, got = rewrite([item.result for item, _array in pairs]), rewrite([array for _item, array in pairs])
        return [
            (replace(item, result=result, exact=result, nearby=list, in_own_dtype=lambda: None), array)
            for (item, _before), result, array in zip(pairs, wanted, got, strict=True)
            if isinstance(item, Computed)
        ]

    def _with_ties_settled(self, item: Computed, actual: Array, gather: Mapping[str, Any]) -> Array:
        """An index that points at the right value is as good as the reference's own."""
        name = gather.get("input")
        source = item.inputs[self.spec.inputs[self.inputs.index(name) if name in self.inputs else 0].name]
        axis = next(
            (value for key, value in item.attrs.items() if plain(key) == plain(str(gather.get("dim_attr")))), -1
        )
        if source.ndim == 0 or source.size == 0:
            return actual
        got, wanted = (a if a.ndim == source.ndim else np.expand_dims(a, axis) for a in (actual, item.result))
        inside = (got >= 0) & (got < source.shape[axis])
        ours, theirs = (np.take_along_axis(source, np.where(inside, a, 0), axis).astype(float) for a in (got, wanted))
        return np.where(inside & ((ours == theirs) | np.isnan(ours) & np.isnan(theirs)), wanted, got).reshape(
            actual.shape
        )

    def second_opinion(self, pairs: Sequence[tuple[Expected, Array]]) -> bool | None:
        with np.errstate(all="ignore"):
            return all(
                passes(array, item, dtype, self.thresholds.get(dtype))
                for item, array in pairs
                if isinstance(item, Computed)
                for dtype in [self.column.dtypes[item.port]]
            )
