"""A case as somebody named it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from opgen.spec.samples import Shape
from opgen.verify.cases.draw import Draw

Key = str | int  # a tensor's name, an input's position, or ~position for an output


@dataclass(frozen=True)
class GivenTensor:
    """What is None is not stated."""

    shapes: tuple[Shape, ...] | None = None  # none for an absent tensor, several for a list
    draw: Draw | None = None
    dtype: str | None = None

    def over(self, other: GivenTensor) -> GivenTensor:
        return replace(other, **{name: value for name, value in vars(self).items() if value is not None})


@dataclass(frozen=True)
class GivenCase:
    """It is not yet matched with an operator."""

    where: str  # the flag, or the file and line
    name: str = ""  # for --case
    tensors: Mapping[Any, GivenTensor] = field(default_factory=dict)  # by Key
    whole: Shape | None = None  # for the inputs that have no shape here
    attrs: Mapping[Any, Any] = field(default_factory=dict)  # by name or position
    op: str | None = None
    reference: str | None = None
    golden: tuple[Any, ...] = ()  # the outputs that the folder's own script expects
    is_bench: bool = False  # from cann-bench, which has a rule of its own
    is_learned: bool = False  # found in the folder, where a case may be wrong on purpose
    arch: int | None = None  # the only one that it is meant for
