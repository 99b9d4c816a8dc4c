"""What the rest of opgen knows of an operation along an axis."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, TypeVar

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Row:
    op: str  # of its nodes
    package: str
    arguments: tuple[str, ...]  # its tensors, one of them "data" and any "indices" first; "axis"; its other integers
    shape: tuple[str, ...]  # its shape rule and that one's arguments. spec/search.py draws an integer by this name
    functions: Mapping[Any, str]  # what a message calls it, by the node's value
    result: str  # what generated code calls its value
    does: str  # a stage in words, from its round, its sources and its target
    combines: bool = False  # it does arithmetic, so narrow dtypes are widened first
    picks: bool = False  # it reads its data at the indices, so the data must lie in memory
    whole_rows: bool = False  # its kernel takes only the last axis, without gaps
    gives_indices: bool = False
    rereads: bool = False  # its kernel looks through all the indices again for each part of a long axis

    @property
    def tensors(self) -> int:
        return self.arguments.index("axis")

    def named(self, args: Sequence[_Item]) -> dict[str, _Item]:
        return dict(zip(self.arguments, args, strict=True))

    def in_module(self, module: str, name: str) -> Any:
        return getattr(import_module(f"{self.package}.{module}"), name)
