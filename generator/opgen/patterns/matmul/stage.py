"""A stage that the Matmul class runs, in tiles that the kernel chooses itself."""

from __future__ import annotations

from dataclasses import dataclass

from opgen.cxx.naming import camel_case
from opgen.formula.graph import Node
from opgen.formula.views.shaping import call
from opgen.i18n import _
from opgen.lowering.program import ANY_FLOAT, Program, Unsupported
from opgen.patterns.along import Buffer, LinePattern, Lowering
from opgen.stages.model import Access, Along, Stage
from opgen.targets.dtypes import DTYPES

MAX_PRODUCTS = 4  # that REGIST_MATMUL_OBJ takes


@dataclass(frozen=True)
class Product:
    stage: Stage
    name: str  # of its Matmul object, and of its tiling field
    a: Access
    b: Access
    bias: Access | None
    lyings: tuple[int, int]

    @classmethod
    def of(cls, stage: Stage, along: Along, is_alone: bool) -> Product:
        a, b, *bias = (next(s for s in stage.sources if s.name == operand.value) for operand in along.operands)
        name = "cube" if is_alone else f"{camel_case(stage.name)}Cube"
        return cls(stage, name, a, b, next(iter(bias), None), (along.numbers[0].value, along.numbers[1].value))

    @property
    def matrices(self) -> list[Node]:
        """The views of A and B as they are multiplied."""
        return [call("matrices", side.view, lying) for side, lying in zip((self.a, self.b), self.lyings, strict=True)]


class Multiply(LinePattern):
    op = "matmul"
    templates = "matmul/stage"
    buffers = (Buffer("row", 2),)

    def programs(self, stage: Stage, along: Along, lowering: Lowering) -> dict[str, Program]:
        given, result = lowering.dtypes[along.operands[0].value], lowering.dtypes[stage.target.name]
        is_shared = ANY_FLOAT in (given, result)  # by columns that have each passed this already
        if not is_shared and not lowering.context.soc.has(f"Matmul.{given}", result):
            raise Unsupported(_("Matmul from {0} to {1}", DTYPES[given].short, DTYPES[result].short))
        return {}

    def job(self, along: Along) -> list[Node]:
        return list(along.numbers)

    def data(self, along: Along) -> Node:
        return along.operands[0]
