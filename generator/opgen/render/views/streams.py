"""Tensors as the kernel sees them, and their queues."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from opgen.cxx.naming import camel_case
from opgen.spec.model import Input, Output
from opgen.targets.dtypes import DTYPES


@dataclass(frozen=True)
class Stream:
    tensor: Input | Output
    name: str  # the stem of its C++ names
    address: str  # the GM_ADDR parameter
    type: str
    present: str  # the tiling field that says whether an optional input is there

    @property
    def is_list(self) -> bool:
        return self.tensor.kind == "dynamic"

    @property
    def is_generic(self) -> bool:
        """Whether its type is a template parameter."""
        return bool(re.search(r"\bT\d*\b", self.type))

    @property
    def sum_type(self) -> str:
        """What add_n adds up in."""
        return "float" if all(DTYPES[name].is_float for name in self.tensor.dtypes) else f"Wide<{self.type}>"

    @property
    def local(self) -> str:
        return f"{self.name}Local" if isinstance(self.tensor, Input) else f"{camel_case(self.tensor.name)}Result"


@dataclass(frozen=True)
class Queue:
    name: str
    position: str
    streams: tuple[Stream, ...]

    @property
    def packed(self) -> bool:
        return len(self.streams) > 1

    @property
    def local(self) -> str:
        return f"{self.name}Packed" if self.packed else self.streams[0].local

    @property
    def type(self) -> str:
        return "uint8_t" if self.packed else self.streams[0].type

    def bytes_before(self, index: int | None = None) -> str:
        """For each element of a tile, the bytes of the streams before this one, or of all."""
        counts = Counter(stream.type for stream in self.streams[:index])
        terms = [f"{f'{count} * ' if count > 1 else ''}sizeof({cpp})" for cpp, count in counts.items()]
        return f"({' + '.join(terms)})" if len(terms) > 1 else "".join(terms)


def queues_for(streams: list[Stream], position: str, room: int) -> list[Queue]:
    """Where a position has too few buffers, all its tensors share one queue."""
    if len(streams) > room:
        return [Queue("allInputs" if position == "VECIN" else "allOutputs", position, tuple(streams))]
    return [Queue(stream.name, position, (stream,)) for stream in streams]
