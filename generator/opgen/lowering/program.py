"""What lowering returns: a stage as typed instructions. render/views/code.py spells them in C++."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from opgen.targets.dtypes import DTYPES

ANY_FLOAT = "any"  # the dtype of a tile in a body that serves several float dtypes


def width_of(dtype: str) -> int:
    return 1 if dtype == "mask" else DTYPES[dtype].size


@dataclass(frozen=True)
class Number:
    value: float
    dtype: str


@dataclass(frozen=True)
class Field:
    """Of the tiling data."""

    name: str


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Single:
    """The value of a one-element input."""

    name: str
    stored: str
    dtype: str


@dataclass(frozen=True)
class Converted:
    value: Scalar
    dtype: str


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: Scalar
    right: Scalar


Scalar = Number | Field | Variable | Single | Converted | Arithmetic


@dataclass(frozen=True)
class Named:
    """A tensor that the stage is given: a tile of an input or an output, a parameter, or a reduction's result."""

    name: str
    dtype: str
    side: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Slot:
    """A tensor of the stage's own."""

    name: str
    dtype: str
    side: int
    home: int  # slots that are never in use at once may have one home, and so one buffer
    short: bool = False  # as long as a group's results, and not as a tile
    fill: Number | Field | None = None  # a constant, which Init writes once
    stands_for: Named | None = None  # the fp32 form of this tile; in fp32, the tile itself
    temporary: bool = False  # its name means nothing

    @property
    def width(self) -> int:
        return width_of(self.dtype)


Place = Named | Slot


@dataclass(frozen=True)
class Tensor:
    place: Place
    dtype: str  # if it is not the place's own, the same bits are read as this


@dataclass(frozen=True)
class Count:
    of: str  # count, or results
    padded: bool = False  # to whole repeats
    times: int = 1
    over: int = 1  # rounding up


@dataclass(frozen=True)
class Option:
    enum: str
    name: str


@dataclass(frozen=True)
class Coefficients:
    values: tuple[float, ...]


Operand = Tensor | Scalar | Count | Option | Coefficients


@dataclass(frozen=True)
class Call:
    name: str
    operands: tuple[Operand, ...]
    kind: str = ""  # a template argument


@dataclass(frozen=True)
class Barrier:
    pass


@dataclass(frozen=True)
class Comment:
    text: str


@dataclass(frozen=True)
class Let:
    variable: Variable
    dtype: str
    value: Scalar


@dataclass(frozen=True)
class Branch:
    part: Literal["if", "else", "end"]
    test: Field | None = None


@dataclass(frozen=True)
class InPass:
    """Around what only one pass over the pieces needs. A pass that is not the only one ends there."""

    part: Literal["if", "end"]
    number: int


@dataclass(frozen=True)
class TakeOutputs:
    """The outputs' tiles are not touched before this."""


Instruction = Call | Barrier | Comment | Let | Branch | InPass | TakeOutputs


@dataclass(frozen=True)
class Program:
    slots: tuple[Slot, ...] = ()
    instructions: tuple[Instruction, ...] = ()
    cycles: float = 0  # an estimate for 64 elements, which only ranks two programs

    @property
    def calls(self) -> list[Call]:
        return [step for step in self.instructions if isinstance(step, Call)]

    @property
    def operands(self) -> list[Operand]:
        return [operand for call in self.calls for operand in call.operands]

    @property
    def converted_tiles(self) -> list[str]:
        """Those of ANY_FLOAT, once for each cast of a whole tile."""
        casts = (call for call in self.calls if call.name == "Convert" and call.operands[-1] == Count("count"))
        return [o.place.name for call in casts for o in call.operands if isinstance(o, Tensor) and o.dtype == ANY_FLOAT]

    @property
    def scratch_bytes(self) -> int:
        """For each element of a tile."""
        return sum({slot.home: slot.width for slot in self.slots if not slot.short}.values())


class Unsupported(Exception):
    """The call that this SoC lacks."""
