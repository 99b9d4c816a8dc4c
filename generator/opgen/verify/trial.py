"""One kernel on one chip in one dtype column: the inputs of a case, its reference, and its result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from opgen.base.errors import InputError
from opgen.cpu.findings import Finding
from opgen.cpu.request import Options, Reply
from opgen.formula.graph import Node, walk
from opgen.formula.reference import Array, evaluate, settle
from opgen.report.verdict import CaseResult
from opgen.spec.binding import bind, inserted_axes
from opgen.spec.model import Column, Spec
from opgen.spec.samples import Shape, with_inserted_axes
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Chip
from opgen.verify.cases import Case, Cases
from opgen.verify.compare import Comparison
from opgen.verify.data import Data, Range, storage
from opgen.verify.reduction_cases import cases_for
from opgen.verify.subject import given_attrs


@dataclass(frozen=True)
class Expected:
    name: str
    root: Node
    values: dict[str, Any]
    result: Array


def as_list(value: Any) -> list[Array]:
    return [] if value is None else value if isinstance(value, list) else [value]


class Trial(ABC):
    """What is the same however the kernel is launched: the inputs, the reference and the comparison."""

    described = False  # an opgen.yaml says which shapes and attributes it must accept
    only_shape: Shape | None = None
    fixed_attrs: Mapping[str, Any] = {}

    def __init__(self, spec: Spec, column: Column, chip: Chip, checks_values: bool, span: Range | None) -> None:
        self.spec, self.column, self.chip = spec, column, chip
        self.roots = dict(bind(spec, column).outputs) if checks_values else {}
        self.data = Data(spec, column, list(self.roots.values()), chip.soc.saturates, span)

    @abstractmethod
    def call(
        self, inputs: dict[str, Any], attrs: dict[str, Any], options: Options, expected: list[Expected] | None = None
    ) -> Reply: ...

    def inferred_wrongly(self, reply: Reply, expected: list[Expected]) -> list[Finding]:
        return []

    def cases(self, attrs: Sequence[str], seed: int) -> Cases:
        spec = self.spec if self.roots else self.spec.model_copy(update={"formula": None})
        return cases_for(spec, self.column, {**self.fixed_attrs, **given_attrs(spec, attrs)}, seed)

    def prepared(self, case: Case, seed: int) -> tuple[dict[str, Any], list[Expected]]:
        try:
            inputs = self.data.inputs(case, seed)
            return inputs, self.expected(inputs, dict(case.attrs)) if self.roots else []
        except (ValueError, IndexError) as error:
            raise InputError.at(
                "--shape", f"the formula has no value for the shapes {dict(case.shapes)}: {error}."
            ) from None

    @cached_property
    def _by_item(self) -> bool:
        return any(tensor.kind == "dynamic" for tensor in self.spec.outputs)

    def whole_shape(self, inputs: dict[str, Any]) -> Shape:
        """What the inputs broadcast to: the shape of every elementwise output."""
        inserted = inserted_axes(self.spec) if self.roots else {}
        shaped = (t.name for t in self.spec.inputs if not (t.single or t.value_depend))
        shapes = [
            with_inserted_axes(a.shape, inserted.get(name, ())) for name in shaped for a in as_list(inputs[name])[:1]
        ]
        return np.broadcast_shapes(*shapes) if self.roots else next(iter(shapes), ())

    def expected(self, inputs: dict[str, Any], attrs: dict[str, Any]) -> list[Expected]:
        """In the order of the flat outputs."""
        lists = [tensor.name for tensor in self.spec.inputs if tensor.kind == "dynamic"] if self._by_item else []
        found: dict[str, list[Expected]] = {name: [] for name in self.roots}
        for item in range(len(inputs[lists[0]]) if lists else 1):
            values = {**attrs, **inputs, **{name: inputs[name][item] for name in lists}}
            roots, whole = settle(list(self.roots.values()), values), self.whole_shape(values)
            if any(n.op == "reduce" for n in walk(roots)):
                values |= {
                    t.name: np.broadcast_to(values[t.name], whole)
                    for t in self.spec.inputs
                    if self._spans(t.name, values, whole)
                }
            for name, root, result in zip(self.roots, roots, evaluate(roots, values), strict=True):
                full = result if any(n.op == "reduce" for n in walk([root])) else np.broadcast_to(result, whole)
                found[name].append(Expected(f"{name}[{item}]" if lists else name, root, values, full))
        return [item for items in found.values() for item in items]

    def _spans(self, name: str, values: dict[str, Any], whole: Shape) -> bool:
        tensor = self.spec.input(name)
        return not (tensor.single or tensor.value_depend or values[name] is None or name in inserted_axes(self.spec))

    def output_names(self, count: int) -> list[str]:
        """The port of each flat output."""
        lists = sum(tensor.kind == "dynamic" for tensor in self.spec.outputs)
        each = (count - len(self.spec.outputs) + lists) // max(lists, 1)
        return [t.name for t in self.spec.outputs for _ in range(each if t.kind == "dynamic" else 1)]

    def arrays(self, reply: Reply) -> list[tuple[str, Array]]:
        names, shapes = self.output_names(len(reply.outputs or ())), reply.get("shapes", [])
        return [
            (name, raw.view(storage(DTYPES[self.column.dtypes[name]])).reshape(shape))
            for name, raw, shape in zip(names, reply.outputs or (), shapes, strict=False)
        ]

    def run(self, case: Case, options: Options, seed: int, must_accept: bool, measure: bool = False) -> CaseResult:
        inputs, expected = self.prepared(case, seed)
        reply = self.call(inputs, dict(case.attrs), options, expected)
        return self.judged(case, inputs, expected, reply, options, must_accept, measure)

    def judged(
        self,
        case: Case,
        inputs: dict[str, Any],
        expected: list[Expected],
        reply: Reply,
        options: Options,
        must_accept: bool,
        measure: bool = False,
    ) -> CaseResult:
        found = [*reply.findings, *self.inferred_wrongly(reply, expected)]
        if not must_accept:  # nothing says that it takes the shape or attributes that were guessed
            found = [
                replace(f, severity="warning", rule="host-refuses-guess") if f.rule == "host-refuses" else f
                for f in found
            ]
        checked = bool(expected) and reply.outputs is not None and not any(f.is_error for f in found)
        measured = []
        for (port, actual), item in zip(self.arrays(reply), expected if checked else (), strict=False):
            comparison = Comparison(
                item.name,
                self.column.dtypes[port],
                item.root,
                item.values,
                self.chip.soc.saturates,
                options.saturate_float,
            )
            found += comparison.judge(actual, item.result, case.values == "ordinary")
            measured += [comparison.measure(actual, item.result, case.values == "ordinary")] if measure else []
        shapes = {
            name: None if value is None else [a.shape for a in value] if isinstance(value, list) else value.shape
            for name, value in inputs.items()
        }
        return CaseResult(
            self.spec.op, self.chip.soc.name, self.column.dtypes, shapes, case.attrs, case.values, tuple(found),
            reply.outputs is not None, checked, reply.get("key"), reply.get("blocks", 0), reply.get("counts", {}),
            tuple(measured), reply.get("skipped", False),
        )  # fmt: skip
