"""Calls the kernel of an .asc file, by putting opgen's tensors into the launch that its main makes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from opgen.cpu.findings import finding
from opgen.cpu.request import Options, Reply
from opgen.cpu.single_file import Program, run_program
from opgen.i18n import _
from opgen.spec import samples
from opgen.spec.model import Column, Spec
from opgen.spec.signature import column_label
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Chip
from opgen.verify.runners import Known, Runner


class LaunchRunner(Runner):
    """`places` gives each tensor's place among the launch's arguments. With `sizes`, main takes no shapes."""

    def __init__(
        self, program: Program, spec: Spec, column: Column, chip: Chip, places: list[int], sizes: Sequence[int] = ()
    ) -> None:
        super().__init__(spec, column, chip)
        self.program, self.places, self.sizes = program, places, sizes
        self.shapes_match = bool(sizes) or spec.formula is not None
        self.described = not sizes and spec.formula is not None
        self.fixed_attrs = {attr.name: samples.attr_samples(spec, attr)[0] for attr in spec.attrs}

    def call(self, inputs: Mapping[str, Any], attrs: Mapping[str, Any], options: Options, known: Known) -> Reply:
        arrays = [inputs[tensor.name] for tensor in self.spec.inputs]
        assumed = self.assumed_shapes(inputs, attrs)
        shapes = [known[name][0] if name in known else shape for name, shape in assumed.items()]
        for i, size in enumerate(self.sizes):
            shapes[i] = shapes[i] if math.prod(shapes[i]) == size else (size,)
        sizes = (
            math.prod(s) * DTYPES[self.column.dtypes[t.name]].size
            for s, t in zip(shapes, self.spec.outputs, strict=True)
        )
        words = [column_label(self.column), *(",".join(map(str, array.shape)) for array in arrays)]
        reply, _status = run_program(
            self.program, self.chip, self.counted(options, self.program.notes), () if self.sizes else words,
            list(zip(self.places, arrays, strict=False)), list(zip(self.places[len(arrays) :], sizes, strict=True)),
        )  # fmt: skip
        reply.rows.append({"shapes": shapes})
        if reply.outputs is None and not any(found.is_error for found in reply.findings):
            reply.findings.append(
                finding("host-refuses", "main", _("It launches no kernel on tensors of these sizes."))
            )
        return reply
