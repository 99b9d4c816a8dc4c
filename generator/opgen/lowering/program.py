"""What lowering returns for one stage of a kernel. Programs compare by value, so equal variants merge."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Step:
    kind: Literal["call", "barrier", "comment", "scalar", "if", "once", "else", "end"]
    name: str = ""  # the call, the comment, the scalar's name or the tiling field to test
    args: tuple[str, ...] = ()  # for a scalar, its type and value


@dataclass(frozen=True)
class View:
    """A tile-long tensor in the scratch buffer. Views of different types may share their bytes."""

    name: str
    type: str
    offset: int  # in bytes per element of a tile
    past_gap: bool


@dataclass(frozen=True)
class Program:
    views: tuple[View, ...] = ()
    steps: tuple[Step, ...] = ()
    scratch_bytes: int = 0  # per element of a tile

    @property
    def outline(self) -> list[tuple[int, Step]]:
        """Each step with its depth of nesting."""
        depth, lines = 0, []
        for step in self.steps:
            depth -= step.kind in ("else", "end")
            lines.append((depth, step))
            depth += step.kind in ("if", "once", "else")
        return lines

    def calls(self, name: str) -> bool:
        return any(step.kind == "call" and step.name == name for step in self.steps)

    def mentions(self, word: str) -> bool:
        return any(word in arg for step in self.steps for arg in step.args)


class Unsupported(Exception):
    """The call that this SoC lacks."""
