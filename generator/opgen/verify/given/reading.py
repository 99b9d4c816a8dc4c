"""The pieces that every file of cases has, with an error at the line of one that is malformed."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.i18n import _
from opgen.spec.document import Document, Location
from opgen.spec.rules import MAX_RANK
from opgen.spec.samples import Shape
from opgen.targets.dtypes import DTYPES, find_dtype
from opgen.verify.cases.draw import Draw

MAX_CASES = 2000
_SPECIALS = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "nan": math.nan}


def special(value: Any) -> Any:
    return _SPECIALS.get(value.lower().replace(".", ""), value) if isinstance(value, str) else value


def is_number(value: Any) -> bool:
    return isinstance(special(value), int | float)


@dataclass(frozen=True)
class Node:
    """A value of a document, and its place there."""

    document: Document
    at: Location
    value: Any

    @property
    def where(self) -> str:
        return self.document.where(*self.at)

    def error(self, message: str) -> InputError:
        return InputError.at(self.where, message)

    def mapping(self) -> dict[str, Node]:
        if not isinstance(self.value, dict | None):
            raise self.error(_("write keys and values here, as in {name: x}."))
        return {key: Node(self.document, (*self.at, key), value) for key, value in (self.value or {}).items()}

    def __getitem__(self, key: str) -> Node:
        return self.mapping().get(key, Node(self.document, (*self.at, key), None))

    def items(self) -> list[Node]:
        if not isinstance(self.value, list | tuple | None):
            raise self.error(_("write a list here, as in [1, 2]."))
        if len(self.value or ()) > MAX_CASES:
            raise self.error(_("the limit is {0} entries.", MAX_CASES))
        return [Node(self.document, (*self.at, i), value) for i, value in enumerate(self.value or ())]

    def one_or_more(self) -> list[Node]:
        return self.items() if isinstance(self.value, list | tuple) else [self]

    @property
    def is_nested(self) -> bool:
        return isinstance(self.value, list | tuple) and any(isinstance(item, list | tuple) for item in self.value)

    def shape(self) -> Shape:
        sizes = [size.value for size in self.one_or_more()]
        if len(sizes) > MAX_RANK or not all(type(size) is int and 0 <= size < 2**62 for size in sizes):
            raise self.error(_("{0} is not a shape. Write up to 8 sizes, as in [8, 2048].", str(self.value)[:60]))
        return tuple(sizes)

    def shapes(self) -> tuple[Shape, ...]:
        """Of one tensor, of a list of them, or of none."""
        return (
            () if self.value is None else tuple(item.shape() for item in (self.items() if self.is_nested else [self]))
        )

    def draw(self, distribution: str = "uniform") -> Draw:
        ends = [special(end.value) for end in self.one_or_more()]
        if (
            len(ends) != 2
            or not all(map(is_number, ends))
            or (distribution not in ("normal", "laplace") and ends[0] > ends[1])
        ):
            raise self.error(_("{0} is not a range. Write the least and the greatest value.", str(self.value)[:60]))
        return Draw(ends[0], ends[1], distribution, where=self.where)

    def dtype(self) -> str:
        if (found := find_dtype(str(self.value))) is None:
            known = [dtype.short for dtype in DTYPES.values()]
            raise self.error(_("unknown dtype '{0}'. {1}", self.value, suggest(str(self.value), known)))
        return found.name
