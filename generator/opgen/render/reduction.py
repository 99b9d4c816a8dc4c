"""What the templates of the reduction pattern lay out: strategies, axes, and the bytes of each kind of buffer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from opgen.cxx import tokens
from opgen.formula.graph import leaves, walk
from opgen.lowering.host import HostTerms
from opgen.lowering.reduction import POSITION_BIAS, Course
from opgen.render.views.kernel import KernelView, Queue, Stream
from opgen.render.views.types import choice
from opgen.spec.binding import bind, nodes_of
from opgen.targets.dtypes import DTYPES


@dataclass(frozen=True)
class Strategy:
    key: int
    name: str
    about: str

    @property
    def shared(self) -> bool:
        return self.name.startswith("SHARED")


STRATEGIES = (
    Strategy(1, "SHORT_ROWS", "one or more whole rows fit a tile"),
    Strategy(2, "WHOLE_ROW", "a row takes several tiles, and stays in the UB for every pass"),
    Strategy(3, "LONG_ROW", "a row is read again, a tile at a time, in each pass"),
    Strategy(4, "SHORT_COLUMNS", "the last axis is kept, and the reduced ones fit a tile"),
    Strategy(5, "LONG_COLUMNS", "the last axis is kept, and the reduced ones take several tiles"),
    Strategy(6, "SHARED_ROW", "few long rows, each divided among the cores"),
    Strategy(7, "SHARED_COLUMNS", "few long columns, each divided among the cores"),
)


class ReductionView:
    position_bias = POSITION_BIAS

    def __init__(self, kernel: KernelView) -> None:
        self.kernel, self.spec, self.courses = kernel, kernel.spec, kernel.plan.courses
        self.axis = nodes_of(self.spec, "reduce")[0].value.axis
        literal = self.axis if isinstance(self.axis, tuple) else None
        self.has_columns = literal is None or (bool(literal) and -1 not in literal)
        self.rereads = any(course.rereads for course in self.courses)
        self.sharing = kernel.by_soc(lambda soc: soc.has("SyncAll.hard"))
        self.shares = any(branch.body for branch in self.sharing) and self.spec.tiling.max_cores != 1
        self.shares &= not kernel.direct  # which has no workspace
        self.results = max(course.results for course in self.courses)
        self.kinds = sorted({kind for course in self.courses for step in course.passes for _, kind in step.folds})
        whole = {name for course in self.courses for name in course.whole}
        self.whole_stores = [stream for stream in kernel.stores if stream.tensor.name in whole]
        self.in_bytes = self._bytes(kernel.loads)
        self.out_bytes = self._bytes(self.whole_stores)
        self.result_bytes = self._bytes(s for s in kernel.stores if s not in self.whole_stores)
        # InferShape needs the mode too, so its conditions have terms of their own.
        self.mode_terms = HostTerms(set())
        tests = (
            " && ".join(("" if taken else "!") + self.mode_terms.expression(c) for c, taken in course.choices)
            for course in self.courses
        )
        self.mode = choice([(test, i) for i, test in enumerate(tests)])

    def _bytes(self, streams: Iterable[Stream]) -> str:
        names = [stream.tensor.name for stream in streams]
        return self.kernel.types.on_host(lambda column: sum(DTYPES[column.dtypes[name]].size for name in names))

    @property
    def strategies(self) -> list[Strategy]:
        return [
            s
            for s in STRATEGIES
            if (self.has_columns or "COLUMNS" not in s.name)
            and (self.rereads or s.name != "WHOLE_ROW")
            and (self.shares or not s.shared)
        ]

    @property
    def sharing_guard(self) -> str:
        """The #if for code that needs SyncAll, if some SoC lacks it."""
        able = dict.fromkeys(
            f"__NPU_ARCH__ == {s.npu_arch} || __CCE_AICORE__ == {s.cce_aicore}"
            for s in self.kernel.socs
            if s.has("SyncAll.hard")
        )
        return " || ".join(able) if len(self.sharing) > 1 else ""

    @property
    def axis_literal(self) -> str:
        return tokens.literal(self.axis)

    def wanted(self, inputs: frozenset[str]) -> str:
        return bin(sum(1 << i for i, stream in enumerate(self.kernel.loads) if stream.tensor.name in inputs))

    def queues(self, names: Iterable[str]) -> list[Queue]:
        wanted = set(names)
        return [queue for queue in self.kernel.out_queues if queue.streams[0].tensor.name in wanted]

    def output_shape(self, name: str, attr_index: dict[str, int]) -> str:
        """The C++ for an output's shape, given `shape`, `axes` and `mode`."""

        def in_mode(course: Course) -> str:
            keep = dict(course.reduced).get(name)
            if isinstance(keep, str):
                getter = "GetBool" if self.spec.attrs[attr_index[keep]].type == "bool" else "GetInt"
                return f"Reduced(shape, axes, *context->GetAttrs()->{getter}({attr_index[keep]}) != 0)"
            return "shape" if keep is None else f"Reduced(shape, axes, {tokens.literal(keep)})"

        return choice([(f"mode == {i}", in_mode(course)) for i, course in enumerate(self.courses)])

    def output_length(self, name: str) -> str:
        """The same for its number of elements, where a direct launch has `total`."""
        lengths = ("CountAlong(shape, axes, false)" if name in dict(c.reduced) else "total" for c in self.courses)
        return choice([(f"mode == {i}", length) for i, length in enumerate(lengths)])

    @property
    def partial_sources(self) -> list[list[str]]:
        """The inputs under each reduction that does not read all that are always there."""
        roots = bind(self.spec, self.spec.columns(self.spec.socs[0])[0]).outputs.values()
        shaped = {t.name for t in self.spec.inputs if not (t.single or t.value_depend) and t.shape is None}
        found = (sorted(leaves([n], "input")) for n in walk(roots) if n.op == "reduce")
        return [list(names) for names in dict.fromkeys(map(tuple, found)) if not shaped <= set(names)]

    @property
    def finds_positions(self) -> bool:
        return self.kernel.calls("Positions")
