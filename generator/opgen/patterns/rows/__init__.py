"""Reductions along any axes, and what is computed from their results. op_host/rows/cut.j2 divides the work."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from opgen.base.errors import InputError, suggest
from opgen.formula.graph import leaves, walk
from opgen.i18n import _
from opgen.patterns.columns import Columns
from opgen.patterns.formula import lower
from opgen.patterns.plan import KernelPlan, Strategy, TilingField, bytes_of, terms_for
from opgen.patterns.rows.folds import POSITION_BIAS
from opgen.patterns.rows.stages import Course, result_names, stages
from opgen.spec.binding import bind, inserted_axes, nodes_of
from opgen.spec.model import Column, Input, Output, Spec
from opgen.spec.shapes import has_one_free_shape, shaping_inputs
from opgen.targets.dtypes import DTYPES

ROWS = Strategy(1, "ROWS", _("the last axis is reduced, so each row of a tile gives one result"))
COLUMNS = Strategy(2, "COLUMNS", _("the last axis is kept, so each column of a tile gives one result"))
SHARED_ROW = Strategy(3, "SHARED_ROW", _("few long rows, each divided among the cores"), shared=True)
SHARED_COLUMNS = Strategy(4, "SHARED_COLUMNS", _("few long columns, each divided among the cores"), shared=True)
STRATEGIES = (ROWS, COLUMNS, SHARED_ROW, SHARED_COLUMNS)

_MAX_RESULTS = 8
_CUT = (
    ("groups", "uint64_t", _("sets of results that are computed together")),
    ("pieces", "uint64_t", _("tiles that one group's reduction takes")),
    ("keptWidth", "uint64_t", _("the innermost kept dimension; a group lies along it")),
    ("reducedWidth", "uint64_t", _("the innermost reduced dimension; a piece lies along it")),
    ("groupLength", "uint32_t", _("results in a group, at most")),
    ("pieceLength", "uint32_t", _("elements that a piece gives each result, at most")),
    ("rowAxis", "uint32_t", _("the dimension along which a tile's rows follow each other")),
    ("tileLength", "uint32_t", _("elements computed at a time")),
    ("inLength", "uint32_t", _("elements in an input buffer")),
    ("levels", "uint32_t", _("of partial results, which combine in pairs")),
)
_FIELDS = " ".join(name for name, _, _ in _CUT) + " rank dims strides rowAlign reducedDims shapeMode holdsRow"


def _strategies(spec: Spec, direct: bool) -> tuple[Strategy, ...]:
    """Those that the formula can reach. Of the two that are only faster, the less likely one is left to the spec."""
    names = ["all", *(strategy.name.lower() for strategy in STRATEGIES)]
    for name in set(spec.tiling.strategies) - set(names):
        raise InputError.at("tiling.strategies", _("there is no strategy '{0}'. {1}", name, suggest(name, names)))
    axis = nodes_of(spec, "reduce")[0].value.axis
    columns = isinstance(axis, str) or (bool(axis) and -1 not in axis)
    sharing = not direct and spec.tiling.max_cores != 1 and any(e.soc.has("SyncAll.hard") for e in spec.socs)
    unlikely = SHARED_ROW if columns and not isinstance(axis, str) else SHARED_COLUMNS
    asked = {"all", unlikely.name.lower()} & set(spec.tiling.strategies)
    reachable = (s for s in STRATEGIES if (columns or "COLUMNS" not in s.name) and (sharing or not s.shared))
    return tuple(strategy for strategy in reachable if asked or strategy != unlikely)


@dataclass(frozen=True, kw_only=True)
class RowsPlan(KernelPlan):
    folder = "rows"
    tile_share = 0.5  # results take up to half
    tolerated_waste = 0  # a row that no longer fits one tile is computed again in each pass
    always_pads = True
    position_bias = POSITION_BIAS
    courses: tuple[Course, ...]

    @staticmethod
    def accepts(spec: Spec) -> bool:
        return bool(nodes_of(spec, "reduce"))

    @classmethod
    def of(cls, spec: Spec, direct: bool) -> RowsPlan:
        terms, found = terms_for(spec, _FIELDS), list[tuple[Course, ...]]()
        lowered = lower(spec, terms, partial(stages, found=found), keep_constants=False)
        if any(courses != found[0] for courses in found):
            raise InputError.at(
                "formula", _("its reductions differ between the dtype columns. Make an operator of each.")
            )
        if len(spec.outputs) * spec.tiling.buffers > min(entry.soc.queue_buffers for entry in spec.socs):
            raise InputError.at(
                "formula", _("with a reduction, each output takes a queue. Use four, or `tiling: {buffers: 1}`.")
            )
        if len(result_names(found[0])) > _MAX_RESULTS:
            raise InputError.at(
                "formula", _("the limit is {0} reductions; argmax and log(sum(exp())) count two.", _MAX_RESULTS)
            )
        strategies = _strategies(spec, direct)
        return cls(
            spec=spec,
            terms=terms,
            stores=spec.outputs,
            strategies=strategies,
            strided=True,
            courses=found[0],
            **vars(lowered),
        )

    @property
    def results(self) -> tuple[str, ...]:
        return result_names(self.courses)

    @property
    def has_columns(self) -> bool:
        return COLUMNS in self.strategies

    @property
    def by_rows(self) -> list[Strategy]:
        return [strategy for strategy in self.strategies if strategy in (ROWS, SHARED_ROW)]

    @property
    def rereads(self) -> bool:
        return any(course.rereads for course in self.courses)

    @property
    def stretches(self) -> bool:
        """Whether an input may be smaller than the whole shape."""
        return len(shaping_inputs(self.spec)) > 1 or bool(inserted_axes(self.spec))

    @property
    def stretches_columns(self) -> bool:
        return self.stretches and (self.has_columns or not has_one_free_shape(self.spec))

    @property
    def strides_columns(self) -> bool:
        axis = nodes_of(self.spec, "reduce")[0].value.axis
        return self.stretches_columns and axis != (-1,)

    @property
    def columns(self) -> Columns:
        """A SoC without Brcb spreads the results in the same way."""
        own = super().columns
        lacking = (variant for variant in self.variants if not variant.soc.has("Brcb", "float32"))
        spreads = any(call.name == "Spread" for v in lacking for program in v.stages.values() for call in program.calls)
        return Columns(own.sizes | {4}, by_brcb=False) if spreads else own

    @property
    def kinds(self) -> list[str]:
        used = {kind for course in self.courses for step in course.passes for _, kind in step.folds}
        return [kind for kind in ("SUM", "MAX", "MIN", "PROD") if kind in used]

    @property
    def whole_stores(self) -> tuple[Output, ...]:
        return tuple(t for t in self.stores if any(t.name in course.whole for course in self.courses))

    @property
    def short_stores(self) -> tuple[Output, ...]:
        return tuple(tensor for tensor in self.stores if tensor not in self.whole_stores)

    @property
    def steady(self) -> tuple[Input, ...]:
        """Inputs such as gamma, which are the same for every row. A second buffer would only shorten the tile."""
        is_by_rows = not self.has_columns and self.spec.tiling.buffers > 1
        return tuple(tensor for tensor in self.loads if is_by_rows and len(tensor.shape or ()) == 1)

    @property
    def stores_wide_results(self) -> bool:
        dtypes = (column.dtypes[t.name] for column in self.spec.all_columns() for t in self.stores)
        return any(DTYPES[dtype].size == 8 for dtype in dtypes)

    @property
    def partial_sources(self) -> list[tuple[str, ...]]:
        """The inputs under each reduction that does not read all that are always there."""
        roots = bind(self.spec, self.spec.all_columns()[0]).outputs.values()
        shaped = {tensor.name for tensor in shaping_inputs(self.spec) if tensor.shape is None}
        found = (tuple(sorted(leaves([n], "input"))) for n in walk(roots) if n.op == "reduce")
        return [names for names in dict.fromkeys(found) if not shaped <= set(names)]

    def bits(self, inputs: Iterable[str]) -> str:
        """These inputs as CopyIn takes them."""
        return bin(sum(1 << i for i, tensor in enumerate(self.loads) if tensor.name in set(inputs)))

    @property
    def numbers(self) -> dict[str, Callable[[Column], int]]:
        reduced, buffers = self.short_stores, self.spec.tiling.buffers
        return {
            "rowAlign": self.row_align,
            "inBytes": partial(bytes_of, self.loads),
            **({"steadyBytes": partial(bytes_of, self.steady)} if self.steady else {}),
            "workBytes": lambda column: buffers * bytes_of(self.whole_stores, column) + self.scratch.bytes(column),
            "resultBytes": lambda column: buffers * bytes_of(reduced, column) + self.scratch.bytes(column, short=True),
        }

    @property
    def fields(self) -> list[TilingField]:
        fields = [TilingField(name, cpp_type, f"cut.{name}", about) for name, cpp_type, about in _CUT]
        fields += [
            TilingField("holdsRow", "uint32_t", "cut.holdsRow", _("a long row stays in the UB for every pass"))
        ] * self.rereads
        fields.append(TilingField("reducedDims", "uint32_t", "layout.reduced", _("a bit for each of dims")))
        fields += [TilingField("shapeMode", "uint32_t", "call.mode", _("the formula's branch"))] * (
            len(self.courses) > 1
        )
        return fields + self.layout_fields(len(self.loads) + 1)  # the whole shape's strides too, for the outputs
