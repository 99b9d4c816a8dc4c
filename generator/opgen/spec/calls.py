"""The shapes of one call of a formula in stages, from the same rules as its Infer."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from opgen.formula.graph import Level, Node, walk
from opgen.formula.shapes import Sizes, sizes_of
from opgen.formula.views.known import Known
from opgen.formula.views.rules import Misfit, View
from opgen.formula.views.shaping import view_of
from opgen.spec.binding import bind
from opgen.spec.model import Spec
from opgen.spec.rules import MAX_RANK
from opgen.spec.shapes import declared_shape


@dataclass(frozen=True)
class Call:
    shapes: Mapping[str, Any]  # by input: its sizes, a tuple of those for a list, or None
    values: Mapping[str, Any]  # the attributes, and the numbers of the value_depend inputs


class ShapeRule:
    def __init__(self, spec: Spec) -> None:
        self.spec, self.typed = spec, bind(spec, spec.all_columns()[0])
        self.views = {name: view_of(root) for name, root in self.typed.outputs.items()}
        self.graph = walk(self.typed.outputs.values())

    def outputs(self, call: Call, known: Known | None = None) -> dict[str, list[Sizes]]:
        """Each output's shapes; a dynamic one has several. It raises ValueError for a call that breaks a rule."""
        known = known or Known(call.shapes, call.values)
        self._check_inputs(call)
        count = known.of(self.typed.count) if self.typed.count else 1
        items = [known, *(Known(call.shapes, call.values, item) for item in range(1, count))][:count]
        found = {
            t.name: [own.of(self.views[t.name]).sizes for own in (items if t.kind == "dynamic" else [known])]
            for t in self.spec.outputs
        }
        for name, shapes in found.items():
            if any(
                len(shape) > MAX_RANK or call.shapes.get(name, shape) != shape
                for shape in shapes
                if name not in self._lists
            ):
                raise Misfit(name)
        self._check_terms(known)
        return found

    @property
    def _lists(self) -> list[str]:
        return [tensor.name for tensor in self.spec.inputs if tensor.kind == "dynamic"]

    def _check_inputs(self, call: Call) -> None:
        for tensor in self.spec.inputs:
            declared, own = declared_shape(tensor), call.shapes[tensor.name]
            try:
                if declared and own is not None and not tensor.single and own != sizes_of(declared, call.shapes, {}):
                    raise Misfit(tensor.name)
            except IndexError:
                raise Misfit(tensor.name) from None

    def _check_terms(self, known: Known) -> None:
        """The sizes that only the arithmetic reads."""
        todo, seen = list(self.typed.outputs.values()), set[Node]()
        while todo:
            if (n := todo.pop()) in seen:
                continue
            seen.add(n)
            if n.level <= Level.HOST:
                known.of(n)
            else:
                todo += [n.args[1 if known.of(n.args[0]) else 2]] if n.op == "choose" else n.args

    def largest(self, call: Call, known: Known | None = None) -> int:
        """The elements of the largest value in a call that breaks no rule. `known` has been through `outputs`."""
        if known is None:
            self.outputs(call, known := Known(call.shapes, call.values))
        return max((math.prod(value.sizes) for value in known.found.values() if isinstance(value, View)), default=0)
