"""What the patterns for one stage along an axis share. Each has a folder here, and one of templates on either side."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from opgen.formula.graph import Node, node
from opgen.lowering.bodies import Context
from opgen.lowering.machine import Machine
from opgen.lowering.program import Named, Program
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import Stage as Steps
from opgen.lowering.schedule import schedule
from opgen.stages.cutting import FOLDED
from opgen.stages.model import Along, Stage


def stored_as(kind: str) -> str:
    return "float32" if kind == "float" else kind


class Lowering:
    """Makes the programs of one stage."""

    def __init__(self, context: Context, dtypes: dict[str, str], maybe_fp32: set[str]) -> None:
        self.context, self.dtypes, self.maybe_fp32 = context, dtypes, maybe_fp32

    def of(self, value: Node, result: str, given: Mapping[Node, Named] | None = None) -> Program:
        context = self.context
        (root,) = context.expand(simplify([value], context.notes), self.dtypes)
        machine = Machine(context.soc, self.dtypes, context.notes, self.maybe_fp32)
        steps = Steps([(f"{result}Result", machine.stored(root, result))], given=given or {})
        return schedule(steps, machine, context.terms)

    def totals(self, kind: str) -> tuple[Node, Node]:
        """The tiles `total` and `terms`, for a stage that combines values of this type."""
        self.dtypes |= dict.fromkeys((FOLDED, "total", "terms"), stored_as(kind))
        return node("input", (), kind, "total"), node("input", (), kind, "terms")

    def into_total(self, value: Node) -> Program:
        dtype = self.dtypes["total"]
        return self.of(value, "total", {node("input", (), dtype, "total"): Named("totalResult", dtype)})


@dataclass(frozen=True)
class Buffer:
    """A TBuf, by its bytes for each element of a tile: so many, and so many times the widest element that is read."""

    name: str
    bytes: int = 0
    slots: int = 0


class LinePattern(ABC):
    op: ClassVar[str]  # of the formula's graph
    templates: ClassVar[str]  # <this>.j2 on the host; the same and <this>_helpers.j2 in the kernel
    buffers: ClassVar[tuple[Buffer, ...]]
    calls: ClassVar[tuple[tuple[str, str], ...]] = ()  # that a SoC must have, each with a dtype
    row_align: ClassVar[int] = 1  # elements
    turns: ClassVar[bool] = False  # it may have to rearrange a tile of results
    needs_workspace: ClassVar[bool] = False
    tile_share: ClassVar[float] = 0.25  # as KernelPlan's, where its stage is the only one

    @abstractmethod
    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        """By the end of the function's name."""

    @abstractmethod
    def job(self, along: Along) -> list[Node]:
        """The arguments of the host's Add<Op>, after the sources."""

    def data(self, along: Along) -> Node:
        """The operand whose elements it moves or combines."""
        return along.operands[-1]
