"""Views, and reductions that `rows` cannot run: a kernel in stages, each of which goes over strided views in tiles."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

from opgen.base.errors import InputError
from opgen.cxx.naming import snake_case
from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node, walk
from opgen.formula.views.shaping import EACH, is_call
from opgen.i18n import _
from opgen.patterns.along import Buffer, LinePattern, stored_as
from opgen.patterns.columns import Columns
from opgen.patterns.formula import lower
from opgen.patterns.matmul.stage import MAX_PRODUCTS, Product
from opgen.patterns.plan import TILE_STEP, KernelPlan, TilingField, terms_for
from opgen.patterns.staged.lines import LINE_PATTERNS
from opgen.patterns.staged.programs import dtype_of, only_copies, programs
from opgen.spec.binding import bind
from opgen.spec.model import Column, Spec
from opgen.stages.choice import runs_in_stages
from opgen.stages.model import Access, Stage, Staging
from opgen.stages.products import Inputs
from opgen.stages.staging import staging
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

MAX_STAGES = 40
_JOB_BYTES = 1792  # of the 2 KiB that tiling data may have
_KEEP_THE_LAST_AXIS = ("part", "box", "reshape", "squeeze", "with_rank")


def can_share(soc: Soc) -> bool:
    """Whether its cores can store neighbouring results, and wait for each other."""
    return soc.has("SyncAll.hard") and soc.has("DataCopyPad.ub_to_gm", "float32")


def _outline(found: Staging) -> object:
    def place(access: Access) -> object:
        return access.name, access.memory, access.view, access.needed

    return [
        (s.name, s.runs, s.over, s.round, s.along and s.along.numbers, [*map(place, (*s.sources, s.target))])
        for s in found.stages
    ], found.measures


def _keeps_last_axis(view: Node) -> bool:
    while is_call(view, *_KEEP_THE_LAST_AXIS) or (is_call(view, "slice") and view.args[-1].value == 1):
        view = view.args[0]
    return view.op in ("given", "kept") or (is_call(view, "whole", "nth") and not is_call(view.args[0], "stacked"))


@dataclass(frozen=True, kw_only=True)
class StagedPlan(KernelPlan):
    folder = "staged"
    view = "staged:StagedKernel"
    in_stages = True
    tile_m: ClassVar[int] = 128  # of a product's result. Its sums fill L0C
    tile_n: ClassVar[int] = 256
    own_fields: ClassVar[str] = "tileLength rowAlign inBytes outBytes slabBytes jobs"
    own_buffers: ClassVar[tuple[str, ...]] = ("arranged", "table", "halves", "total", "terms", "block")
    own_buffers += tuple(buffer.name for pattern in LINE_PATTERNS.values() for buffer in pattern.buffers)

    stagings: tuple[tuple[Column, Staging], ...]
    copies: frozenset[str]  # the stages that compute nothing

    @staticmethod
    def accepts(spec: Spec) -> bool:
        return runs_in_stages(spec)

    @staticmethod
    def lacks_room(soc: Soc) -> bool:
        """Whether Matmul needs some of the UB."""
        return soc.npu_arch == 2002

    @property
    def lends_room(self) -> bool:
        return any(self.lacks_room(entry.soc) for entry in self.spec.socs)

    @classmethod
    def of(cls, spec: Spec, direct: bool) -> StagedPlan:
        inputs, stagings = Inputs.of(spec), []
        for column in spec.all_columns():
            typed = bind(spec, column)
            stagings.append((column, staging(typed, inputs, dict(typed.notes))))
        first = stagings[0][1]
        multiplies = any(stage.is_product for stage in first.stages)
        if snake_case(spec.op) == "matmul" and multiplies:
            raise InputError.at("op", _("its kernel would have the name of CANN's namespace matmul. Call it MatMul."))
        _check(first, [found for _column, found in stagings])
        copies = frozenset(
            stage.name
            for i, stage in enumerate(first.stages)
            if stage.copies_margins or all(only_copies(found.stages[i], found, c.dtypes) for c, found in stagings)
        )
        terms = terms_for(spec, cls.own_fields + " cube workers" * multiplies)
        lowered = lower(spec, terms, partial(programs, inputs=inputs, copies=copies), keep_constants=False)
        read = {
            source.memory.name for stage in first.stages for source in stage.sources if source.memory.kind == "input"
        }
        lowered = replace(lowered, loads=tuple(tensor for tensor in spec.inputs if tensor.name in read), needed={})
        return cls(
            spec=spec, terms=terms, stores=spec.outputs, stagings=tuple(stagings), copies=copies, **vars(lowered)
        )

    @property
    def staging(self) -> Staging:
        """Apart from their dtypes, every column has these stages."""
        return self.stagings[0][1]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.staging.stages

    @property
    def shares(self) -> bool:
        return self.joins or bool(self.products) or any(pattern.needs_workspace for pattern in self.line_patterns)

    @property
    def tile_share(self) -> float:  # type: ignore[override]
        """A tile has at least 1,024 elements, unless a lone stage's pattern can do with fewer."""
        is_alone = self.line_patterns and len(self.stages) == 1
        return (self.line_patterns[0] if is_alone else LinePattern).tile_share

    @property
    def products(self) -> list[Product]:
        stages = [stage for stage in self.stages if stage.is_product]
        return [Product.of(stage, stage.along, len(stages) == 1) for stage in stages if stage.along]

    @property
    def cube_fields(self) -> list[TilingField]:
        cubes = [
            TilingField(p.name, "TCubeTiling", "", _("how the Matmul class goes over one tile")) for p in self.products
        ]
        return cubes and [*cubes, TilingField("workers", "uint32_t", "workers", _("the cores that take tiles"))]

    @property
    def joins(self) -> bool:
        return self.stages[-1].round > 0

    @property
    def line_patterns(self) -> list[LinePattern]:
        return [p for op, p in LINE_PATTERNS.items() if any(s.along and s.along.op == op for s in self.stages)]

    @property
    def line_buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(buffer for pattern in self.line_patterns for buffer in pattern.buffers))

    @property
    def has_slab(self) -> bool:
        """A buffer that tiling may make much larger than a tile."""
        return any(buffer.name == "slab" for buffer in self.line_buffers)

    @property
    def one_core(self) -> bool:
        return not any(can_share(entry.soc) for entry in self.spec.socs)

    @property
    def has_lists(self) -> bool:
        return any(stage.items for stage in self.stages)

    @property
    def folds(self) -> bool:
        return any(stage.fold for stage in self.stages)

    @cached_property
    def rearranges(self) -> bool:
        """Whether a tile may have to be put in order in the UB. Otherwise a stride takes a run for each element."""

        def is_plain(stage: Stage) -> bool:
            views = [source.view for source in stage.sources]
            is_one_split = all(is_call(view, "part") and view.args[:3] == views[0].args[:3] for view in views)
            counts = any(source.memory.kind == "iota" for source in stage.sources)
            return (len(views) < 2 or is_one_split) and all(map(_keeps_last_axis, views)) and not counts

        stages = (stage for stage in self.stages if not stage.is_product)
        return self.folds or any(stage.copies_margins or stage.along or not is_plain(stage) for stage in stages)

    @cached_property
    def columns(self) -> Columns:
        """Those of the stages that may broadcast a source. They are spread in the room of the table of addresses."""

        def may_broadcast(stage: Stage) -> bool:
            views = walk(source.view for source in stage.sources)
            return not stage.along and (len(stage.sources) > 1 or any(is_call(view, "broadcast_to") for view in views))

        sources = [s for stage in filter(may_broadcast, self.stages) for s in stage.sources if self.rearranges]
        return Columns.of(self.spec, (self.dtype(s, column) for s in sources for column, _found in self.stagings))

    @property
    def strides_columns(self) -> bool:
        """Elsewhere Gather spreads them."""
        return bool(self.columns.sizes) and not all(entry.soc.has("Gather", "uint32") for entry in self.spec.socs)

    @property
    def fixed_bytes(self) -> int:
        """What the table of the shortest tile lacks for a column's blocks."""
        return max(self.columns.bytes - 4 * int(self.step / LinePattern.tile_share), 0)

    @property
    def most_sources(self) -> int:
        return max(1, *(2 if stage.is_product else len(stage.sources) for stage in self.stages))

    def dtype(self, access: Access, column: Column) -> str:
        return dtype_of(access, self._of(column), column.dtypes)

    def fold_dtype(self, stage: Stage, column: Column) -> str:
        """That of the values which the stage combines, or which it moves along an axis."""
        own = self._of(column).stages[self.stages.index(stage)]
        if own.along:
            return stored_as(LINE_PATTERNS[own.along.op].data(own.along).dtype)
        return stored_as(own.fold.term.dtype) if own.fold else ""

    def _of(self, column: Column) -> Staging:
        return next(found for own, found in self.stagings if own == column)

    def _sizes(self, column: Column, side: str) -> list[int]:
        """Of the elements that go out, or else of those that lie in a source's slot."""
        stages = [stage for stage in self.stages if not stage.is_product]
        dtypes = [self.dtype(a, column) for s in stages for a in (s.sources if side == "in" else [s.target])]
        for stage in stages if side == "in" else ():
            dtypes += [self.fold_dtype(stage, column)] if stage.fold or stage.along else []
            if stage.along:
                dtypes += ["int32", *[self.dtype(stage.target, column)] * LINE_PATTERNS[stage.along.op].turns]
        return [DTYPES[dtype].size for dtype in dtypes] or [4]

    def reads_width(self, size: int) -> bool:
        return any(size in self._sizes(column, "in") for column, _found in self.stagings)

    def row_align(self, column: Column) -> int:
        least = 32 // min(4, *self._sizes(column, "in"), *self._sizes(column, "out"))
        return max([least, *(pattern.row_align for pattern in self.line_patterns)])

    def queue_bytes(self, column: Column) -> int:
        read, written = max(self._sizes(column, "in")), max(self._sizes(column, "out"))
        queues = self.spec.tiling.buffers * (self.most_sources * read + written)
        arranging = self.most_sources * read + max(read, 4) + 4 * self.reads_width(1)
        lines = sum(buffer.bytes + buffer.slots * read for buffer in self.line_buffers)
        return queues + arranging * self.rearranges + 2 * read * self.folds + lines

    @property
    def step(self) -> int:
        return TILE_STEP

    @property
    def numbers(self) -> dict[str, Callable[[Column], int]]:
        def kept_bytes(index: int, column: Column) -> int:
            return DTYPES[stored_as(self._of(column).kept[index].dtype)].size

        def data_bytes(stage: Stage, column: Column) -> int:
            is_raw = stage.along and ALONG[stage.along.op].picks
            return DTYPES[self.dtype(stage.sources[-1], column) if is_raw else self.fold_dtype(stage, column)].size

        return {
            **{
                f"{stage.name}.bytes": partial(data_bytes, stage)
                for stage in self.stages
                if stage.along and not stage.is_product
            },
            "elementBytes": self.element_bytes,
            "rowAlign": self.row_align,
            "inBytes": lambda column: max(self._sizes(column, "in")),
            "outBytes": lambda column: max(self._sizes(column, "out")),
            **{f"{kept.name}.bytes": partial(kept_bytes, i) for i, kept in enumerate(self.staging.kept)},
        }

    @property
    def job_bytes(self) -> int:
        own = sum((DTYPES[f.type].size * (f.length or 1) + 7) // 8 * 8 for f in self.spec.tiling.fields)
        return (
            min(_JOB_BYTES, 2000 - 8 * (len(self.terms.fields) + len(self.spec.inputs)))
            - own
            - 208 * len(self.products)
        )

    @property
    def fields(self) -> list[TilingField]:
        return [
            *self.cube_fields,
            TilingField("tileLength", "uint32_t", "tileLength", _("elements in the UB at a time")),
            TilingField("rowAlign", "uint32_t", "rowAlign", _("a row of a tile starts on a multiple of this")),
            TilingField("inBytes", "uint32_t", "inBytes", _("of the widest element that a stage reads")),
            TilingField("outBytes", "uint32_t", "outBytes", _("of the widest element that a stage writes")),
            *[TilingField("slabBytes", "uint32_t", "slabBytes", _("of the lines that indices point into"))]
            * self.has_slab,
            TilingField(
                "jobs", "uint8_t", "jobs.data()", _("what each stage goes over, as Walk reads it"), self.job_bytes
            ),
        ]


def _check(first: Staging, columns: list[Staging]) -> None:
    if any(_outline(found) != _outline(first) for found in columns):
        raise InputError.at("formula", _("its stages differ between the dtype columns. Make an operator of each."))
    if len(first.stages) > MAX_STAGES:
        raise InputError.at(
            "formula",
            _("it takes {0} stages, and the limit is {1}. Split it into two operators.", len(first.stages), MAX_STAGES),
        )
    if (products := sum(stage.is_product for stage in first.stages)) > MAX_PRODUCTS:
        raise InputError.at(
            "formula",
            _("it has {0} products, and the limit is {1}. Split it into two operators.", products, MAX_PRODUCTS),
        )
    if any(stage.along and stage.items for stage in first.stages) or EACH in walk(
        [*(kept.like for kept in first.kept), *(measure.value for measure in first.measures)]
    ):
        raise InputError.at(
            "formula", _("item by item, a formula has one stage and reads no size. Use plain tensors for this one.")
        )
