"""The one launch of a program's main, as an operator: its tensors, and the values that main gave them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from opgen.base.errors import InputError
from opgen.cpu.request import Reply, Shape
from opgen.cpu.single_file import kernel_names
from opgen.cxx.naming import pascal_case
from opgen.i18n import _
from opgen.spec.model import Input, Output, SocEntry, Spec
from opgen.targets.dtypes import BY_CODE, FORMULA_DTYPES, DType
from opgen.verify.arrays import storage
from opgen.verify.cases.draw import Draw
from opgen.verify.cases.named import GivenCase, GivenTensor, Key
from opgen.verify.cube.shapes import Matrices
from opgen.verify.given.binding import by_name
from opgen.verify.settings import Settings


@dataclass(frozen=True)
class Argument:
    place: int
    name: str
    bytes: int
    code: int
    is_input: bool
    is_output: bool

    @property
    def dtype(self) -> DType:
        return BY_CODE[self.code]

    @property
    def length(self) -> int:
        return self.bytes // self.dtype.size


@dataclass(frozen=True)
class Launched:
    spec: Spec
    arguments: Mapping[str, Argument]  # by tensor
    reply: Reply

    @classmethod
    def of(cls, source: Path, reply: Reply) -> Launched | None:
        """None unless there is one launch, with inputs and outputs of plain dtypes."""
        launches = [row["launch"] for row in reply.rows if "launch" in row]
        given = [Argument(place, *row) for place, row in enumerate(launches[0] if len(launches) == 1 else ()) if row]
        tensors = [a for a in given if a.code in BY_CODE and a.dtype.name in FORMULA_DTYPES]
        inputs, outputs = [a for a in tensors if a.is_input], [a for a in tensors if a.is_output]
        used = {f"x{i}" if len(inputs) > 1 else "x": a for i, a in enumerate(inputs, 1)}
        made = {f"y{i}" if len(outputs) > 1 else "y": a for i, a in enumerate(outputs, 1)}
        spec = Spec.model_construct(
            op=pascal_case(next(iter(kernel_names(source)), source.stem)),
            socs=(SocEntry(name="ascend910b"),),
            inputs=tuple(Input(name=name, dtypes=(a.dtype.name,)) for name, a in used.items()),
            outputs=tuple(Output(name=name, dtypes=(a.dtype.name,)) for name, a in made.items()),
        )
        return cls(spec, used | made, reply) if inputs and outputs else None

    @property
    def has_one_length(self) -> bool:
        return len({argument.length for argument in self.arguments.values()}) == 1

    @property
    def matrices(self) -> Matrices | None:
        """Where the tensors are those that main tiles a product for."""
        found = Matrices.of(tiling) if (tiling := self.reply.get("cube_tiling")) else None
        lengths = [argument.length for argument in self.arguments.values()]
        return found if found and lengths == [math.prod(shape) for shape in found.shapes] else None

    def _shape(self, name: str, stated: GivenTensor, bare: Shape | None) -> Shape:
        length = self.arguments[name].length
        if self.matrices and not stated.shapes:
            return self.matrices.shapes[list(self.arguments).index(name)]
        fits = bare is not None and (self.has_one_length or math.prod(bare) == length)
        shape = stated.shapes[0] if stated.shapes else bare if fits and bare is not None else (length,)
        if math.prod(shape) != length:
            raise InputError.at("--shape", _("main launches on {0} elements. Give a shape of that many.", length))
        return shape

    def cases(self, settings: Settings, where: str, keeps_integers: bool) -> list[GivenCase]:
        """One with main's own values, and one with opgen's in place of those that cannot be indices."""
        flags = by_name(self.spec, GivenCase("--shape", tensors=settings.tensors))
        own: dict[Key, GivenTensor] = {}
        drawn: dict[Key, GivenTensor] = {}
        for tensor in self.spec.inputs:
            argument = self.arguments[tensor.name]
            shape = self._shape(tensor.name, flags.get(tensor.name, GivenTensor()), settings.shape)
            values = np.frombuffer(
                self.reply.files[f"argument{argument.place}"], storage(argument.dtype), argument.length
            )
            own[tensor.name] = GivenTensor((shape,), Draw(values=values.reshape(shape)))
            is_kept = keeps_integers and argument.dtype.is_int
            drawn[tensor.name] = own[tensor.name] if is_kept else replace(own[tensor.name], draw=None)
        return [GivenCase(where, "1", own), GivenCase(where, "2", drawn)]
