"""Calls one kernel, on one chip and in one dtype column. A runner knows nothing of what should come out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from opgen.cpu.coverage import Coverage, Notes
from opgen.cpu.findings import Finding
from opgen.cpu.request import Array, Options, Reply, Shape
from opgen.spec.model import Column, Spec
from opgen.spec.shapes import output_sizes, shaping_inputs
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Chip
from opgen.verify.arrays import as_list, storage

Known = Mapping[str, Sequence[Shape]]  # the shapes of those outputs for which InferShape is not asked


class Runner(ABC):
    described = False  # an opgen.yaml says which shapes and attributes it must accept
    is_untouched = False  # the kernel is as opgen wrote it, so what opgen promises of its own holds too
    shapes_match = False  # it is known how the shapes of the inputs relate
    has_siblings = False  # its folder has other operators
    sizes: Sequence[int] = ()  # of the outputs, where a program has fixed all sizes
    fixed_attrs: Mapping[str, Any] = {}
    coverage: Coverage | None = None  # which collects the lines that its calls run

    def __init__(self, spec: Spec, column: Column, chip: Chip) -> None:
        self.spec, self.column, self.chip = spec, column, chip

    @abstractmethod
    def call(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], options: Options, known: Known) -> Reply: ...

    def counted(self, options: Options, notes: Notes) -> Options:
        return replace(options, counts=self.coverage.folder_for(notes)) if self.coverage else options

    def widened(self) -> Runner | None:
        """The same kernel, built so that it reports a value too large for its 8-bit or 16-bit parameter."""
        return None

    def inferred(self, reply: Reply) -> dict[str, Shape | None]:
        """By output, what InferShape said of its first tensor."""
        shapes = reply.get("inferred_shapes", [])
        said = zip(self.output_names(len(shapes)) if shapes else (), shapes, strict=False)
        found = {name: tuple(shape) for name, shape in reversed([*said]) if shape is not None and min([0, *shape]) == 0}
        return {tensor.name: found.get(tensor.name) for tensor in self.spec.outputs}

    def inferred_wrongly(self, reply: Reply, shapes: Mapping[str, Shape]) -> list[Finding]:
        return []

    def assumed_shapes(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any]) -> dict[str, Shape]:
        """By output, for when neither an oracle nor InferShape gives one: the spec's, or else the first input's."""
        given = {name: next((array.shape for array in as_list(value)), None) for name, value in inputs.items()}
        first = next((shape for t in shaping_inputs(self.spec) if (shape := given[t.name]) is not None), ())
        try:
            stated = output_sizes(self.spec.model_copy(update={"formula": None}), given, attrs)
        except (ValueError, LookupError):  # these inputs do not fit the spec, and it is for the host to say so
            stated = {}
        return {
            t.name: first if (shape := stated.get(t.name)) is None or min(shape, default=0) < 0 else shape
            for t in self.spec.outputs
        }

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
