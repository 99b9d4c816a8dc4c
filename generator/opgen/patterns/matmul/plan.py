"""One product of two inputs. Each worker multiplies a tile, and then applies to it whatever is elementwise."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from opgen.formula.graph import Node
from opgen.formula.views.shaping import is_call
from opgen.i18n import _
from opgen.patterns.along import LinePattern
from opgen.patterns.columns import Columns
from opgen.patterns.plan import TilingField
from opgen.patterns.staged import StagedPlan
from opgen.spec.binding import bind, nodes_of
from opgen.spec.model import Column, Spec
from opgen.stages.conditions import ALWAYS
from opgen.stages.model import Access, Stage
from opgen.stages.products import Inputs
from opgen.stages.staging import staging
from opgen.targets.dtypes import DTYPES

AXES = 10  # a tile's columns and rows, and up to 8 of batches


def _has_plain_rows(view: Node) -> bool:
    """Whether each row of a tile is neighbouring elements, or one element."""
    while is_call(view, "expand_dims", "with_rank", "broadcast_to"):
        view = view.args[0]
    return view.op == "given"


def _is_epilogue(stage: Stage, inputs: Inputs) -> bool:
    def is_loadable(source: Access) -> bool:
        if source.memory.kind != "input":
            return source.view.op == "kept"
        return _has_plain_rows(source.view) and all(DTYPES[d].size in (2, 4) for d in inputs.dtypes[source.memory.name])

    is_plain = not (stage.fold or stage.along or stage.rolls or stage.margins)
    return (
        is_plain
        and is_call(stage.target.view, "whole", "together", "multiplied")
        and all(map(is_loadable, stage.sources))
    )


@dataclass(frozen=True, kw_only=True)
class MatmulPlan(StagedPlan):
    folder = "matmul"
    view = "matmul:MatmulKernel"
    axes = AXES
    own_fields = "tileLength roomBytes batches m n k rank sizes strides"
    own_buffers = ("column", "row", "room")

    @staticmethod
    def accepts(spec: Spec) -> bool:
        if len(nodes_of(spec, "matmul")) != 1:
            return False
        typed, inputs = bind(spec, spec.all_columns()[0]), Inputs.of(spec)
        found = staging(typed, inputs, dict(typed.notes))
        if found.measures or any(stage.runs is not ALWAYS or stage.items for stage in found.stages):
            return False
        first, *rest = found.stages
        if not first.is_product:
            return False
        return not rest or (len(rest) == len(found.kept) == 1 and _is_epilogue(rest[0], inputs))

    @property
    def epilogue(self) -> Stage | None:
        return self.stages[1] if len(self.stages) > 1 else None

    @property
    def tensors(self) -> list[Access]:
        """In the order of their strides in the tiling data."""
        product, epilogue = self.products[0], self.epilogue
        others = [s for s in epilogue.sources if s.memory.kind == "input"] if epilogue else []
        return [product.a, product.b, product.stage.target, *others, *([epilogue.target] if epilogue else [])]

    @property
    def joins(self) -> bool:
        return False

    @property
    def line_patterns(self) -> list[LinePattern]:
        return []

    @property
    def rearranges(self) -> bool:
        return False

    @property
    def tile_share(self) -> float:  # type: ignore[override]
        return 1

    @property
    def columns(self) -> Columns:
        others = self.tensors[3:-1]
        return Columns.of(self.spec, (self.dtype(one, column) for one in others for column in self.spec.all_columns()))

    @property
    def fixed_bytes(self) -> int:
        """With the kernel's rowBuf_: a tile's row of results, and one of sums."""
        return self.columns.bytes + (8 * self.tile_n if self.epilogue or self.lends_room else 0)

    def queue_bytes(self, column: Column) -> int:
        accesses = (*self.epilogue.sources, self.epilogue.target) if self.epilogue else ()
        return self.spec.tiling.buffers * sum(DTYPES[self.dtype(access, column)].size for access in accesses)

    @property
    def numbers(self) -> dict[str, Callable[[Column], int]]:
        return {"elementBytes": self.element_bytes} if self.epilogue else {}

    @property
    def fields(self) -> list[TilingField]:
        return [
            *self.cube_fields,
            TilingField("m", "uint32_t", "shape.m", _("the product is m x k times k x n")),
            TilingField("n", "uint32_t", "shape.n"),
            TilingField("k", "uint32_t", "shape.k"),
            *[TilingField("tileLength", "uint32_t", "tileLength", _("elements in the UB at a time"))]
            * bool(self.epilogue),
            *[TilingField("roomBytes", "uint32_t", "roomBytes", _("of the UB, that Matmul works in on ascend310p"))]
            * self.lends_room,
            TilingField("rank", "uint32_t", "rank", _("of the batches, and 2 for a matrix")),
            TilingField("batches", "uint64_t", "batches"),
            TilingField("sizes", "uint64_t", "sizes", _("of the axes, innermost first"), AXES),
            TilingField(
                "strides",
                "int64_t",
                "strides",
                _("10 for each tensor; 0 where it is broadcast"),
                AXES * len(self.tensors),
            ),
        ]
