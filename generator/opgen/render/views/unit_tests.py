"""What the unit tests lay out: the example's call, and tiling data for it that does not come from the host code."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from opgen.cxx import tokens
from opgen.formula.graph import Node, node, rewrite
from opgen.formula.small import Small, evaluate_small
from opgen.render.reduction import STRATEGIES
from opgen.render.views.example import Argument, Example
from opgen.render.views.host import HostView
from opgen.spec import samples
from opgen.spec.model import Attr
from opgen.spec.rules import MAX_RANK, allows
from opgen.spec.signature import Port
from opgen.targets.dtypes import DTYPES
from opgen.targets.repositories import TEST_CHIPS

_REPEATS = 67  # of the example's 18 values: several tiles, and a tail that is no whole block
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
        self.spec, self.plan, self.kernel, self.step = host.spec, host.plan, host.kernel, host.tile_step
        self.repeats = _REPEATS if host.is_periodic else 1

    def repeats_of(self, argument: Argument) -> int:
        return 1 if argument.port.is_input and argument.port not in self.host.shaped else self.repeats

    @cached_property
    def whole(self) -> samples.Shape:
        """What the example's inputs broadcast to."""
        shapes = [self._expanded(self.example.of(port)[0]) for port in self.host.shaped]
        rank = max(map(len, shapes))
        return tuple(max(sizes) for sizes in zip(*((1,) * (rank - len(s)) + s for s in shapes), strict=True))

    def _expanded(self, argument: Argument) -> samples.Shape:
        return samples.with_inserted_axes(argument.shape, self.host.inserted.get(argument.port.name, ()))

    @cached_property
    def reduced_axes(self) -> set[int]:
        axis = self.host.reduction.axis if self.host.reduction else None
        if axis is None:
            return set()
        held = [a.values for a in self.example.inputs if a.port.name == axis]
        given = held[0] if held else self.example.attrs[axis] if isinstance(axis, str) else axis
        listed = [given] if isinstance(given, int) else given
        return {a % len(self.whole) for a in listed} or set(range(len(self.whole)))

    @property
    def reduced_count(self) -> int:
        return math.prod(self.whole[axis] for axis in self.reduced_axes)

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
        ]

    @cached_property
    def _axes(self) -> list[int]:
        """Those that the kernel sees, innermost first."""
        return [axis for axis in reversed(range(len(self.whole))) if self.whole[axis] > 1]

    @property
    def _by_rows(self) -> bool:
        return not self._axes or self._axes[0] in self.reduced_axes or len(self.whole) - 1 in self.reduced_axes

    @property
    def key(self) -> int:
        name = "LONG_ROW" if self._by_rows else "LONG_COLUMNS"
        return next(strategy.key for strategy in STRATEGIES if strategy.name == name) if self.host.reduction else 0

    @property
    def key_position(self) -> int:
        """A template tiling key holds a value's place in the declared list."""
        return [s.key for s in self.host.reduction.strategies].index(self.key) if self.host.reduction else 0

    @property
    def blocks(self) -> int:
        total = self.total * self.repeats * (len(self.example.of(self.host.lead)) if self.plan.by_item else 1)
        return 1 if self.host.reduction else math.ceil(total / (2 * self.step))

    @property
    def tiling(self) -> list[tuple[str, str]]:
        """Each field, or item of one, with its value. The tiles are small, so that there are several."""
        total, items = self.total * self.repeats, len(self.example.of(self.host.lead))
        values: dict[str, Any] = {"totalLength": total, "blockLength": 2 * self.step, "tileLength": self.step}
        values |= {"itemLength": [total] * items, "itemCount": items}
        values |= {f"{s.name}ListSize": len(self.example.of(self._port(s.tensor.name))) for s in self.kernel.sums}
        values["scratchBytes"] = self._scratch_bytes
        if self.plan.pattern != "elementwise":
            values |= self._layout() | (self._cut() if self.host.reduction else {})
        values |= {name: text for name, _, text in self.terms}
        lines: list[tuple[str, str]] = []
        for field in self.host.fields:
            value = values.get(field.name, [] if field.length else field.value)
            if field.length:
                lines += [(f"{field.name}[{i}]", str(item)) for i, item in enumerate(value) if item]
            else:
                lines.append((field.name, str(value)))
        return lines

    def _port(self, name: str) -> Port:
        return next(port for port in self.host.signature.inputs if port.name == name)

    def _layout(self) -> dict[str, Any]:
        def strides(shape: samples.Shape) -> list[int]:
            sizes = (1,) * (len(self.whole) - len(shape)) + shape
            own = [math.prod(sizes[axis + 1 :]) * (sizes[axis] > 1) for axis in self._axes]
            return own + [0] * (MAX_RANK - len(own))

        shapes = [self._expanded(self.example.of(self._port(s.tensor.name))[0]) for s in self.kernel.loads]
        tiled = [DTYPES[self.example.column.dtypes[s.tensor.name]] for s in (*self.kernel.loads, *self.kernel.stores)]
        return {
            "rowAlign": 32 // min((dtype.size for dtype in tiled), default=1),
            "rank": len(self._axes),
            "dims": [self.whole[axis] for axis in self._axes] + [1] * (MAX_RANK - len(self._axes)),
            "strides": [s for shape in shapes + [self.whole] * bool(self.host.reduction) for s in strides(shape)],
        }

    def _cut(self) -> dict[str, Any]:
        """One result at a time by rows, or one element of each at a time by columns."""
        reduced = [i for i, axis in enumerate(self._axes) if axis in self.reduced_axes]
        kept = [i for i in range(len(self._axes)) if i not in reduced]
        kept_width = self.whole[self._axes[kept[0]]] if kept else 1
        along = bool(reduced) and (reduced[0] == 0 or not self._by_rows)
        reduced_width = self.whole[self._axes[reduced[0]]] if along else 1
        group, piece = (1, self.step) if self._by_rows else (32, 1)
        mode = (all(self._term(test) == taken for test, taken in course.choices) for course in self.plan.courses)
        return {
            "groups": math.ceil(kept_width / group) * (self.total // self.reduced_count // kept_width),
            "pieces": math.ceil(reduced_width / piece) * (self.reduced_count // reduced_width),
            "keptWidth": kept_width,
            "reducedWidth": reduced_width,
            "groupLength": group,
            "pieceLength": piece,
            "rowAxis": next(iter(kept if self._by_rows else reduced), 0),
            "inLength": self.step,
            "inBuffers": self.spec.tiling.buffers,
            "levels": self.reduced_count.bit_length(),
            "reducedDims": sum(1 << i for i in reduced),
            "shapeMode": list(mode).index(True),
        }

    @property
    def reduced_width(self) -> int:
        """Of the innermost run of reduced axes, which tiling merges if every input has them all or none."""
        reduced = [i for i, axis in enumerate(self._axes) if axis in self.reduced_axes]
        run = [i for place, i in enumerate(reduced) if i == reduced[0] + place and (i == place or not self._by_rows)]
        pattern = self._layout()["strides"]
        same = [
            i for i in run if [bool(s) for s in pattern[i::MAX_RANK]] == [bool(s) for s in pattern[run[0] :: MAX_RANK]]
        ]
        return math.prod(self.whole[self._axes[i]] for i in same)

    @cached_property
    def large(self) -> Large | None:
        """The example with its two sizes raised, unless the spec fixes a size or the call has lists."""
        arguments = [*self.example.inputs, *self.example.outputs]
        fixed = any(isinstance(size, int) and size > 1 for tensor in self.spec.inputs for size in tensor.shape or ())
        if fixed or self.plan.by_item or not {size for a in arguments for size in a.shape} <= {1, *_LARGE}:
            return None
        grown = [replace(a, shape=tuple(_LARGE.get(size, size) for size in a.shape)) for a in arguments]
        inputs = len(self.example.inputs)
        return Large(grown[:inputs], grown[inputs:], math.prod(_LARGE.get(size, size) for size in self.whole))

    @property
    def bytes_per_element(self) -> int:
        """Of a tile. A reduction's inputs and results have lengths of their own, so only its scratch counts."""
        queued = 0 if self.host.reduction else self.plan.tile_bytes(self.example.column, self.spec.tiling.buffers)
        return queued + self._scratch_bytes

    @property
    def _scratch_bytes(self) -> int:
        return max(variant.scratch_bytes for variant in self.plan.variants if variant.column == self.example.column)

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
        stored = [a for a in self.example.outputs if a.port.tensor in self.plan.stores][:1]
        return [replace(a, shape=(*a.shape, 3)) if a in stored else a for a in self.example.outputs] if stored else []

    @property
    def wrong_attrs(self) -> list[tuple[Attr, Any]]:
        """For each attribute with limits, a value outside them."""
        tried: dict[str, list[Any]] = {"string": ["no such choice"], "int": [-7919, 7919], "float": [-1e30, 1e30]}
        found = ((a, [v for v in tried.get(a.type, ()) if not allows(a, v)]) for a in self.spec.attrs)
        return [(attr, values[0]) for attr, values in found if values]
