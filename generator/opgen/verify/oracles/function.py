"""The oracle of a user's function: its value in float64, and how far rounding can move that."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from opgen.cpu.request import Array
from opgen.i18n import _
from opgen.spec.model import Column, Output, Spec
from opgen.targets.dtypes import DTYPES
from opgen.verify.arrays import as_list, storage
from opgen.verify.oracles import Expected, Oracle, Stated, Unanswered
from opgen.verify.oracles.arrays import as_stored
from opgen.verify.oracles.reference import Function, Reference, as_array, bound

Change = Callable[[Array], Array]
_FP32_STEP = 2.0**-23
_MARGIN = 4  # over what a few runs show, since another order of fp32 operations errs differently


@dataclass(frozen=True, kw_only=True)
class Computed(Expected):
    exact: Array
    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]
    nearby: Callable[[], list[Array]]  # the result in fp32, and with the inputs a rounding step away
    in_own_dtype: Callable[[], Array | None]
    function: str
    slack: float = 0  # that the function's owner allows an integer

    def unrounded(self) -> Array:
        return self.exact.astype(float)

    def conditioning(self, saturates_float: bool) -> tuple[Array, str]:
        bound = np.zeros(self.exact.shape)
        for other in (other.astype(float) for other in self.nearby() if other.shape == self.exact.shape):
            same = (other == self.exact) | (np.isnan(other) & np.isnan(self.unrounded()))
            bound = np.maximum(
                bound, np.where(same, 0, np.nan_to_num(np.abs(other - self.exact), nan=np.inf, posinf=np.inf))
            )
        return np.maximum(_MARGIN * bound, self.slack), self.function


def _on_floats(value: Any, change: Change) -> Any:
    if isinstance(value, list):
        return [_on_floats(item, change) for item in value]
    return np.asarray(change(value)) if value is not None and "float" in value.dtype.name else value


def _nudged(salt: int) -> Change:
    """Equal values stay equal, and whole numbers whole, since fp32 treats those exactly."""

    def nudge(array: Array) -> Array:
        wide, bits = array.astype(float), array.astype(np.float32).view(np.uint32)
        up = (bits * np.uint32(salt) >> np.uint32(31)).astype(bool)
        return np.where(wide == np.round(wide), wide, wide * np.where(up, 1 + _FP32_STEP, 1 - _FP32_STEP))

    return nudge


class FunctionOracle(Oracle):
    chooses_range = True

    def __init__(self, reference: Reference, spec: Spec, column: Column) -> None:
        self.reference, self.spec, self.column = reference, spec, column

    def arguments(
        self, function: Function, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated
    ) -> tuple[list[Any], dict[str, Any]]:
        return bound(function, [self.reference.tensor(inputs[t.name]) for t in self.spec.inputs], attrs)

    def prepared(self, inputs: dict[str, Any], attrs: Mapping[str, Any]) -> dict[str, Any]:
        if (hook := self.reference.hooks.get("get_input")) is None:
            return inputs
        flags = {"skip2_exist": inputs.get("skip2") is not None}
        given = self.reference.call(hook, *self.arguments(hook, inputs, {**attrs, **flags}, {}))
        made = dict(inputs)
        for tensor, value in zip(self.spec.inputs, given if isinstance(given, list | tuple) else [given], strict=False):
            items = () if value is None else value if tensor.kind == "dynamic" else [value]
            arrays = [
                self._numbers(item, hook).astype(storage(DTYPES[self.column.dtypes[tensor.name]])) for item in items
            ]
            made[tensor.name] = arrays if tensor.kind == "dynamic" else next(iter(arrays), None)
        return made

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated) -> Sequence[Expected]:
        def results(change: Change, function: Function = self.reference.function) -> dict[str, Array]:
            given = {name: _on_floats(value, change) for name, value in inputs.items()}
            returned = self.reference.call(function, *self.arguments(function, given, attrs, stated))
            return dict(self.by_output(returned, function))

        def tried(change: Change, function: Function = self.reference.function) -> dict[str, Array]:
            with contextlib.suppress(Unanswered):
                return results(change, function)
            return {}

        changes = (lambda array: array.astype(np.float32), _nudged(2654435761), _nudged(2246822519))
        nearby = cache(lambda: [tried(change) for change in changes])
        native = cache(lambda: tried(lambda array: array, self.reference.in_own_dtype or self.reference.function))
        operands = {name: value for name, value in inputs.items() if isinstance(value, np.ndarray)}

        def item(name: str, exact: Array) -> Computed:
            result = as_stored(exact, self.column.dtypes[name.partition("[")[0]])
            return Computed(
                name, result, operands, exact=exact, inputs=inputs,
                attrs=attrs, nearby=lambda: [run[name] for run in nearby() if name in run],
                in_own_dtype=lambda: native().get(name), function=self.reference.name,
            )  # fmt: skip

        found = results(lambda array: array.astype(float))
        self._check(found, stated)
        return [item(name, exact) for name, exact in found.items()]

    def _numbers(self, value: Any, function: Function) -> Array:
        with contextlib.suppress(ValueError, TypeError):
            array = as_array(value)
            if array.dtype.kind in "biuf" or array.dtype.name == "bfloat16":
                return array
        what = _("returns {0}, where an array of real numbers is needed", repr(value)[:60])
        raise Unanswered(self.reference.fault(what, function))

    def by_output(self, returned: Any, function: Function) -> Iterator[tuple[str, Array]]:
        outputs = self.spec.outputs
        if isinstance(returned, Mapping) and all(tensor.name in returned for tensor in outputs):
            returned = tuple(returned[tensor.name] for tensor in outputs)
        values = list(returned) if isinstance(returned, list | tuple) else [returned]
        is_list = len(outputs) == 1 and outputs[0].kind == "dynamic"
        values = [values] if is_list and not (len(values) == 1 and isinstance(values[0], list | tuple)) else values
        if all(tensor.kind == "optional" for tensor in outputs[len(values) :]):
            values += [None] * (len(outputs) - len(values))
        if len(values) != len(outputs):
            what = _("returns {0} value(s), and {1} has {2} output(s)", len(values), self.spec.op, len(outputs))
            raise Unanswered(self.reference.fault(what, function))
        for tensor, value in zip(outputs, values, strict=True):
            if tensor.kind == "dynamic":
                items = value if isinstance(value, list | tuple) else [value]
                yield from ((f"{tensor.name}[{i}]", self._numbers(one, function)) for i, one in enumerate(items))
            elif value is not None or not self.may_omit(tensor):
                yield tensor.name, self._numbers(value, function)

    def may_omit(self, tensor: Output) -> bool:
        return tensor.kind == "optional" or len(self.spec.outputs) > 1

    def _check(self, found: Mapping[str, Array], stated: Stated) -> None:
        for name, array in found.items():
            dtype = DTYPES[self.column.dtypes[name.partition("[")[0]]]
            if name in stated and stated[name] and np.prod(stated[name][0]) != array.size:
                what = _("gives {0} the shape {1}, and the case gives it {2}", name, array.shape, stated[name][0])
                raise Unanswered(self.reference.fault(what))
            if (
                not dtype.is_float
                and array.dtype.kind == "f"
                and (np.isfinite(array) & (array != np.round(array))).any()
            ):
                raise Unanswered(self.reference.fault(_("returns fractions for {0}, which is {1}", name, dtype.short)))


class MsopstOracle(FunctionOracle):
    """msopst's expect function takes each tensor as a dict, by keyword, and the outputs too."""

    def arguments(
        self, function: Function, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated
    ) -> tuple[list[Any], dict[str, Any]]:
        def described(name: str, shape: Sequence[int], **more: Any) -> dict[str, Any]:
            common = {"name": name, "dtype": self.column.dtypes[name], "format": self.column.formats[name]}
            return {**common, "shape": list(shape), **more}

        given = [
            described(t.name, items[0].shape, value=items[0].copy()) if (items := as_list(inputs[t.name])) else None
            for t in self.spec.inputs
        ]
        made = [described(t.name, next(iter(stated.get(t.name, ())), ())) for t in self.spec.outputs]
        return bound(function, given + made, attrs)
