"""Calls a folder's kernel as CANN does, through its OpDef and tiling function."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from opgen.cpu import request
from opgen.cpu.definition import Combination
from opgen.cpu.findings import Finding, finding
from opgen.cpu.host import Host
from opgen.cpu.request import Call, Kernel, Options, Reply, Shape, Stage
from opgen.targets.dtypes import BY_CODE, DTYPES
from opgen.targets.socs import Chip
from opgen.verify.arrays import as_list
from opgen.verify.operator.meaning import Operator, column_of
from opgen.verify.runners import Known, Runner


@dataclass(frozen=True)
class Sized:
    """A tensor that has no values."""

    shape: Shape


class OpDefRunner(Runner):
    def __init__(
        self,
        host: Host,
        operator: Operator,
        chip: Chip,
        combination: Combination,
        build: Callable[[frozenset[str], bool], Kernel],
    ) -> None:
        super().__init__(operator.spec, column_of(operator.definition, combination), chip)
        self.host, self.definition, self.combination, self._build = host, operator.definition, combination, build
        self.described = self.shapes_match = operator.described
        self.has_siblings = len(host.operators) > 1
        self._is_wide = False

    def kernel(self, absent: frozenset[str] = frozenset()) -> Kernel:
        return self._build(absent, self._is_wide)

    def widened(self) -> OpDefRunner:
        wide = copy.copy(self)
        wide._is_wide, wide.coverage = True, None
        return wide

    def call(
        self,
        inputs: Mapping[str, Any],
        attrs: Mapping[str, Any],
        options: Options,
        known: Known,
        stage: Stage = Stage.RUN,
    ) -> Reply:
        """An input may be Sized in place of an array, unless the kernel is to compute."""
        lists = [[array.shape for array in inputs[t.name]] for t in self.spec.inputs if t.kind == "dynamic"]
        is_known = [tensor.name in known for tensor in self.spec.outputs]
        assumed = {} if all(is_known) else self.assumed_shapes(inputs, attrs)
        outputs = [
            known[t.name] if t.name in known else lists[0] if t.kind == "dynamic" and lists else [assumed[t.name]]
            for t in self.spec.outputs
        ]
        given = [[a.shape if isinstance(a, Sized) else a for a in as_list(inputs[t.name])] for t in self.spec.inputs]
        call = Call(self.combination, given, outputs, attrs, is_known)
        kernel = self.kernel(frozenset(name for name, value in inputs.items() if value is None))
        options = self.counted(options, (*self.host.notes, *kernel.library.parent.glob("*.gcno")))
        return request.run(self.host.library, self.definition, self.chip, kernel, call, options, stage)

    def inferred_wrongly(self, reply: Reply, shapes: Mapping[str, Shape]) -> list[Finding]:
        op, found = self.definition, []
        inferred, seen = reply.get("inferred_shapes", []), Counter[str]()
        for port, shape in zip(self.output_names(len(inferred)), inferred, strict=False):
            name = port if port in shapes else f"{port}[{seen[port]}]"
            seen[port] += 1
            if (right := shapes.get(name)) is None:
                continue
            if shape is None:
                found.append(finding("unset-shape", name, right, file=op.file, line=op.line))
            elif tuple(shape) != right and {tuple(shape), right} != {(), (1,)} and min(shape, default=0) >= 0:
                found.append(finding("wrong-shape", name, tuple(shape), right, file=op.file, line=op.line))
        dtypes = reply.get("inferred_dtypes", [])
        config = op.config_for(self.chip.soc.name)
        alike = [
            c for c in config.combinations if c.dtypes[: len(op.inputs)] == self.combination.dtypes[: len(op.inputs)]
        ]
        for name, code in zip(self.output_names(len(dtypes)), dtypes, strict=False):
            at = len(op.inputs) + [param.name for param in op.outputs].index(name)
            if code not in [c.dtypes[at] for c in alike] and shapes:
                given = BY_CODE[code].short if code in BY_CODE else "undefined"
                found.append(
                    finding(
                        "wrong-dtype", name, given, DTYPES[self.column.dtypes[name]].short, file=op.file, line=op.line
                    )
                )
        return found
