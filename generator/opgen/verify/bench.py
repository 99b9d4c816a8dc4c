"""A trial of an operator folder: builds its kernel, and calls it through its OpDef and tiling function."""

from __future__ import annotations

from typing import Any

from opgen.cpu import request
from opgen.cpu.definition import Combination
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.host import Host
from opgen.cpu.kernel import build_kernel
from opgen.cpu.request import Call, Kernel, Options, Reply
from opgen.targets.dtypes import BY_CODE, DTYPES
from opgen.targets.socs import Chip
from opgen.verify.data import Range
from opgen.verify.subject import Subject
from opgen.verify.trial import Expected, Trial, as_list


class Bench(Trial):
    def __init__(
        self,
        folder: Folder,
        host: Host,
        subject: Subject,
        chip: Chip,
        combination: Combination,
        span: Range | None = None,
    ) -> None:
        super().__init__(subject.spec, subject.column(combination), chip, subject.checks_values(combination), span)
        self.folder, self.host, self.subject, self.combination = folder, host, subject, combination
        self.described = subject.described
        self._kernels: dict[frozenset[str], Kernel] = {}

    def kernel(self, absent: frozenset[str] = frozenset()) -> Kernel:
        if absent not in self._kernels:
            self._kernels[absent] = build_kernel(
                self.folder, self.host, self.subject.op, self.chip.soc, self.combination, absent
            )
        return self._kernels[absent]

    def call(
        self, inputs: dict[str, Any], attrs: dict[str, Any], options: Options, expected: list[Expected] | None = None
    ) -> Reply:
        lists = [as_list(inputs[t.name]) for t in self.spec.inputs if t.kind == "dynamic"]
        shapes = iter([item.result.shape for item in expected or ()])
        whole = () if expected else self.whole_shape(inputs)
        outputs = [
            [
                next(shapes, like)
                for like in ([a.shape for a in lists[0]] if tensor.kind == "dynamic" and lists else [whole])
            ]
            for tensor in self.spec.outputs
        ]
        call = Call(
            self.combination, [as_list(inputs[t.name]) for t in self.spec.inputs], outputs, attrs, bool(expected)
        )
        kernel = self.kernel(frozenset(name for name, value in inputs.items() if value is None))
        return request.run(self.host.library, self.subject.op, self.chip, kernel, call, options)

    def inferred_wrongly(self, reply: Reply, expected: list[Expected]) -> list[Finding]:
        op, found = self.subject.op, []
        for item, shape in zip(expected, reply.get("inferred_shapes", []), strict=False):
            scalar_as_one = item.result.shape == () and shape == [1]
            if tuple(shape) != item.result.shape and not scalar_as_one and min(shape, default=0) >= 0:
                found.append(
                    finding("wrong-shape", item.name, tuple(shape), item.result.shape, file=op.file, line=op.line)
                )
        dtypes = reply.get("inferred_dtypes", [])
        config = op.config_for(self.chip.soc.name)
        alike = [
            c for c in config.combinations if c.dtypes[: len(op.inputs)] == self.combination.dtypes[: len(op.inputs)]
        ]
        for name, code in zip(self.output_names(len(dtypes)), dtypes, strict=False):
            at = len(op.inputs) + [param.name for param in op.outputs].index(name)
            if code not in [c.dtypes[at] for c in alike] and self.roots:
                given = BY_CODE[code].short if code in BY_CODE else "undefined"
                found.append(
                    finding(
                        "wrong-dtype", name, given, DTYPES[self.column.dtypes[name]].short, file=op.file, line=op.line
                    )
                )
        return found
