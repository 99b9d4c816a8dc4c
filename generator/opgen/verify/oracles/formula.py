"""The oracle of a formula: its value in float64, with bounds on what fp32 makes of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opgen.formula.conditioning import doubt, spell
from opgen.formula.graph import Node, leaves, node, rewrite, walk
from opgen.formula.operations import MOVES
from opgen.formula.parser import parse
from opgen.formula.reference import Array, evaluate, known_of, settle
from opgen.formula.shapes import sizes_of
from opgen.formula.views.known import settled
from opgen.spec.binding import bind, inserted_axes
from opgen.spec.calls import Call, ShapeRule
from opgen.spec.model import Column, Spec
from opgen.spec.shapes import shaping_inputs, whole_shape
from opgen.verify.oracles import Expected, Oracle, Stated
from opgen.verify.oracles.ties import choice_in


@dataclass(frozen=True, kw_only=True)
class _Evaluated(Expected):
    root: Node
    values: Mapping[str, Any]
    any_order: bool = False

    def unrounded(self) -> Array:
        if self.root.op != "cast" or self.root.dtype != "float":
            return super().unrounded()
        return np.broadcast_to(evaluate([self.root.args[0]], self.values)[0], self.result.shape).astype(float)

    def conditioning(self, saturates_float: bool) -> tuple[Array, str]:
        found = doubt(self.root, self.values, saturates_float, self.any_order)
        return found.bound, spell(found.culprit)


def _reduces(roots: list[Node]) -> bool:
    return any(n.op == "reduce" for n in walk(roots))


def _unread(spec: Spec) -> frozenset[str]:
    optional = [tensor.name for tensor in spec.inputs if tensor.kind == "optional"]
    return frozenset(optional).difference(parse(spec.formula).free_names(optional) if optional and spec.formula else ())


class FormulaOracle(Oracle):
    def __init__(self, spec: Spec, column: Column) -> None:
        self._roots = dict(bind(spec, column).outputs)
        self._whole, self.unread = whole_shape(spec), _unread(spec)
        self._shaping = [tensor.name for tensor in shaping_inputs(spec)]
        expanded = inserted_axes(spec)
        self._spanning = [t.name for t in spec.inputs if not (t.single or t.value_depend or t.name in expanded)]
        by_item = any(tensor.kind == "dynamic" for tensor in spec.outputs)
        self._lists = [tensor.name for tensor in spec.inputs if by_item and tensor.kind == "dynamic"]

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated) -> Sequence[Expected]:
        if not self._lists:
            return self._evaluated({**attrs, **inputs})
        items = [
            self._evaluated({**attrs, **inputs, **{name: inputs[name][i] for name in self._lists}}, f"[{i}]")
            for i in range(len(inputs[self._lists[0]]))
        ]
        return [item for output in zip(*items, strict=True) for item in output]

    def _evaluated(self, values: dict[str, Any], suffix: str = "") -> list[Expected]:
        firsts = {name: values[name][0] if isinstance(values[name], list) else values[name] for name in self._shaping}
        whole = sizes_of(self._whole, {name: None if a is None else a.shape for name, a in firsts.items()}, values)
        roots = settle(list(self._roots.values()), values)
        if _reduces(roots):
            values |= {
                name: np.broadcast_to(values[name], whole) for name in self._spanning if values[name] is not None
            }
        return [
            _Evaluated(
                name + suffix,
                # A reduction keeps NumPy's shape, which so checks the rule that InferShape is generated from.
                result if _reduces([root]) else np.broadcast_to(result, whole),
                {leaf: values[leaf] for leaf in leaves([root], "input", "single")},
                root=root,
                values=values,
            )
            for name, root, result in zip(self._roots, roots, evaluate(roots, values), strict=True)
        ]


class StagedOracle(Oracle):
    """Each output has the shape that NumPy gives it."""

    sees_products = True

    def __init__(self, spec: Spec, column: Column, any_order: bool = False) -> None:
        """With `any_order`, equal keys may come in any order, and any of the updates at one index may stay."""
        self._spec, self._typed, self._rule, self._any_order = spec, bind(spec, column), ShapeRule(spec), any_order
        self.unread = _unread(spec)

    def expected(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], stated: Stated) -> Sequence[Expected]:
        spec, values = self._spec, {**attrs, **inputs}
        known, found = known_of(values), []
        shapes = self._rule.outputs(Call(known.shapes, known.values))
        for tensor in spec.outputs:
            for item in range(len(shapes[tensor.name])):
                root = self._typed.outputs[tensor.name]
                own = values | {name: values[name][item] for name in leaves([root], "item_of")}
                (root,) = settled([root], replace(known, item=item, found={}))
                (result,) = evaluate([root], own)
                moves = any(n.op in MOVES for n in walk([root]))
                operands = {} if moves else {leaf: own[leaf] for leaf in leaves([root], "input", "single")}
                name = f"{tensor.name}[{item}]" if tensor.kind == "dynamic" else tensor.name
                found.append(_Evaluated(name, result, operands, root=root, values=own, any_order=self._any_order))
        return found

    def pairs(self, expected: Sequence[Expected], actual: Sequence[Array]) -> list[tuple[Expected, Array]]:
        pairs = super().pairs(expected, actual)
        own = [(item, array) for item, array in pairs if isinstance(item, _Evaluated) and item.any_order]
        chosen = dict(filter(None, (choice_in(item.root, item.values, array) for item, array in own)))
        if not chosen:
            return pairs
        stand_ins = {n: node("input", (), n.dtype, f"#{i}") for i, n in enumerate(chosen)}
        arrays = {stand_ins[n].value: array for n, array in chosen.items()}

        def with_choices(item: _Evaluated) -> Expected:
            (root,) = rewrite([item.root], lambda old, args: stand_ins.get(old) or old.with_args(args))
            values = {**item.values, **arrays}
            (result,) = evaluate([root], values)
            is_shown = root.op == "input" or (root.op == "cast" and root.args[0].op == "input")
            kept = replace(item, result=result, any_order=False)  # so that what rounding leaves open stays so
            return kept if is_shown else replace(item, result=result, root=root, values=values)

        return [(with_choices(item), array) for item, array in own]
