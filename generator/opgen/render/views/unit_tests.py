"""What the unit tests lay out: the example's call, and what tiling should make of it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgen.cxx import tokens
from opgen.formula.graph import Node, leaves, node, rewrite
from opgen.formula.shapes import axes_of, broadcast_sizes
from opgen.formula.small import Small, evaluate_small
from opgen.render.views.example import Argument, Example
from opgen.render.views.host import HostView
from opgen.spec import samples
from opgen.spec.model import Attr
from opgen.spec.rules import allows
from opgen.targets.dtypes import DTYPES
from opgen.targets.repositories import TEST_CHIPS

_REPEATS = 3001  # of the example's 18 values: several cores and tiles, and a tail that is no whole block
_LARGE = {2: 4003, 9: 5009}
_ATTR_TYPES = {"int": "int64_t", "string": "std::string"}


@dataclass(frozen=True)
class Large:
    inputs: list[Argument]
    outputs: list[Argument]
    total: int


class UnitTests:
    chips = TEST_CHIPS

    def __init__(self, host: HostView, example: Example) -> None:
        self.host, self.example = host, example
        self.spec, self.plan, self.kernel, self.step = host.spec, host.plan, host.kernel, host.plan.step
        self.repeats = _REPEATS if host.is_periodic else 1

    def repeats_of(self, argument: Argument) -> int:
        return 1 if argument.port.is_input and argument.port not in self.host.shaped else self.repeats

    @cached_property
    def whole(self) -> samples.Shape:
        """What the example's inputs broadcast to."""
        shaped = self.host.shaped[:1] if self.host.infer.is_open else self.host.shaped
        return broadcast_sizes(*(self._expanded(self.example.of(port)[0]) for port in shaped))

    def _expanded(self, argument: Argument) -> samples.Shape:
        return samples.with_inserted_axes(argument.shape, self.host.inserted.get(argument.port.name, ()))

    @property
    def reduced_count(self) -> int:
        if (axis := self.host.infer.axis) is None:
            return 1
        values = {argument.port.name: argument.values for argument in self.example.inputs} | self.example.attrs
        return math.prod(self.whole[i] for i in axes_of(axis, len(self.whole), values))

    @property
    def total(self) -> int:
        return math.prod(self.whole)

    def _term(self, term: Node) -> Any:
        count = node("const", (), "int", self.reduced_count)
        (known,) = rewrite([term], lambda old, args: count if old.op == "reduced_count" else old.with_args(args))
        sizes = {a.port.name: Small(a.shape, a.values) for a in self.example.inputs}
        return evaluate_small(known, sizes | self.example.attrs).values[0]

    @property
    def terms(self) -> list[tuple[str, str, str]]:
        """Each tiling field that depends on attributes or sizes: its name, type and value."""
        return [
            (f.name, f.type, tokens.literal((float if f.type == "float" else int)(self._term(self.plan.terms.held[f]))))
            for f in self.plan.terms.fields
            if not leaves([self.plan.terms.held[f]], "measure")
        ]

    @property
    def lengths(self) -> list[tuple[str, int]]:
        """Of a skeleton: the fields that hold a plain tensor's size, each with the example's."""
        plain = [a for a in (*self.example.inputs, *self.example.outputs) if a.port.tensor.kind == "required"]
        sizes = {f"SizeOf(call.{self.host.infer.member(a.port)})": a.size for a in plain}
        return [(field.name, sizes[field.value]) for field in self.plan.fields if field.value in sizes]

    def shape_of(self, argument: Argument) -> samples.Shape:
        """In the kernel's test, where the values repeat."""
        return argument.shape if self.repeats_of(argument) == 1 else (self.repeats, *argument.shape)

    @property
    def ub_bytes(self) -> int:
        return min(soc.ub_reported for soc in self.kernel.socs)

    @cached_property
    def large(self) -> Large | None:
        """The example with its two sizes raised, unless the spec fixes a size or the call has lists."""
        arguments = [*self.example.inputs, *self.example.outputs]
        fixed = any(isinstance(size, int) and size > 1 for tensor in self.spec.inputs for size in tensor.shape or ())
        if (
            fixed
            or self.plan.by_item
            or self.plan.in_stages
            or self.host.infer.is_open
            or not {size for a in arguments for size in a.shape} <= {1, *_LARGE}
        ):
            return None
        grown = [replace(a, shape=tuple(_LARGE.get(size, size) for size in a.shape)) for a in arguments]
        inputs = len(self.example.inputs)
        return Large(grown[:inputs], grown[inputs:], math.prod(_LARGE.get(size, size) for size in self.whole))

    @property
    def bytes_per_element(self) -> int:
        """Of a tile. A reduction's inputs and results have lengths of their own, so only its scratch counts."""
        column = self.example.column
        return self.plan.scratch.bytes(column) if self.plan.results else self.plan.element_bytes(column)

    @property
    def flags(self) -> str:
        """The macros that a device build would define for the example's column."""
        ports = self.host.signature.ports
        return " ".join(f"-D{p.dtype_macro}={DTYPES[self.example.column.dtypes[p.name]].cpp}" for p in ports)

    @property
    def has_lists(self) -> bool:
        return any(tensor.kind == "dynamic" for tensor in self.spec.tensors)

    @staticmethod
    def attr_type(attr: Attr) -> str:
        item = attr.type.removeprefix("list_")
        name = _ATTR_TYPES.get(item, item)
        return name if item == attr.type else f"std::vector<{name}>"

    @property
    def wrong_outputs(self) -> list[Argument]:
        """The outputs with one of another size, if tiling must refuse that."""
        stored = [a for a in self.example.outputs if a.port in self.host.checked_outputs][:1]
        return [replace(a, shape=(*a.shape, 3)) if a in stored else a for a in self.example.outputs] if stored else []

    @property
    def wrong_attrs(self) -> list[tuple[Attr, Any]]:
        """For each attribute with limits, a value outside them."""
        tried: dict[str, list[Any]] = {"string": ["no such choice"], "int": [-7919, 7919], "float": [-1e30, 1e30]}
        found = ((a, [v for v in tried.get(a.type, ()) if not allows(a, v)]) for a in self.spec.attrs)
        return [(attr, values[0]) for attr, values in found if values]
