"""The stages of a kernel with reductions, for one SoC and dtype column.

The reductions that depend only on earlier ones form a pass. A pass recomputes what it needs from the input tile and
the earlier results, and folds. Then `Rows` writes the outputs of the whole shape, and `Results` the reduced ones.
Where a whole reduction fits one tile, `AtOnce` does the passes and `Rows` together, and so recomputes nothing.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass

from opgen.cxx.naming import camel_case
from opgen.formula.graph import Level, Node, Notes, Reduction, leaves, node, rewrite, walk
from opgen.formula.modes import Mode, modes
from opgen.formula.shapes import is_reduced, is_whole, keepdims_of
from opgen.formula.typed import Typed, apply, cast, const
from opgen.lowering.expand import expand
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine
from opgen.lowering.program import Program, Unsupported
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import schedule
from opgen.spec.model import Column
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

# Added to a position, so that its bits are a normal float. Such floats order as their bits do, and Min can fold them.
POSITION_BIAS = 2**23
_COUNT = node("reduced_count", (), "int")


@dataclass(frozen=True)
class Pass:
    stage: str
    folds: tuple[tuple[int, str], ...]  # each result's number, and SUM, MAX, MIN or PROD
    inputs: frozenset[str]


@dataclass(frozen=True)
class Course:
    """What the kernel does with each group of results, in one mode."""

    prefix: str
    choices: tuple[tuple[Node, bool], ...]
    passes: tuple[Pass, ...]
    whole: tuple[str, ...]  # outputs
    whole_inputs: frozenset[str]
    reduced: tuple[tuple[str, bool | str], ...]  # outputs, each with its keepdims

    @property
    def results(self) -> int:
        return sum(len(step.folds) for step in self.passes)

    @property
    def inputs(self) -> frozenset[str]:
        return self.whole_inputs.union(*(step.inputs for step in self.passes))

    @property
    def rereads(self) -> bool:
        """Whether more than one stage needs the inputs."""
        return len(self.passes) + bool(self.whole) > 1


def _basic(how: Reduction, value: Node) -> Node:
    """Any reduction, from sum, max, min and prod of floats."""

    def fold(kind: str, x: Node) -> Node:
        return node("reduce", [x], "float", Reduction(kind, (), True))

    if value.dtype != "float":
        if how.kind in ("sum", "prod") or DTYPES[value.dtype].size > 2:
            raise Unsupported(f"reduction that is exact for {value.dtype}")
        exact = _basic(how, cast(value, "float"))
        return exact if how.kind.startswith("arg") else cast(exact, value.dtype)
    if how.kind == "mean":
        return apply("div", fold("sum", value), _COUNT)
    if how.kind == "logsumexp":
        top = apply("where", apply("isfinite", fold("max", value)), fold("max", value), const(0.0))
        return apply("add", node("log", [fold("sum", apply("exp", apply("sub", value, top)))], "float"), top)
    if how.kind.startswith("arg"):
        hit = apply("or", apply("eq", value, fold(how.kind[3:], value)), apply("isnan", value))
        first = fold("min", apply("where", hit, node("bits", [node("position", (), "int32")], "float"), const(3e38)))
        index = apply("sub", node("bits", [first], "int32"), const(POSITION_BIAS))
        last = apply("max", apply("sub", _COUNT, const(1)), const(0))  # 0 if there is nothing
        return apply("min", index, cast(last, "int32"))
    return fold(how.kind, value)


def _with_spreads(
    roots: list[Node], whole: list[bool], numbers: dict[Node, int], folded: Container[Node], notes: Notes
) -> list[Node]:
    """A reduction becomes a fold, or the buffer of an earlier result. It spreads where a tile is due."""
    small: dict[Node, Node] = {}
    large: dict[Node, Node] = {}
    for n in walk(roots):
        if n in folded:
            small[n] = node("fold", [large[n.args[0]]], "float", (n.value.kind.upper(), numbers[n]))
        elif n.op == "reduce":
            small[n] = node("buffer", (), "float", numbers[n])
        elif not is_whole(n.shape):
            small[n] = n.with_args(small[arg] for arg in n.args)
        if is_reduced(n.shape) and n.dtype == "float":
            large[n] = node("spread", [small[n]], "float")
        else:  # only floats can be spread, so anything else is computed over the whole tile
            large[n] = n.with_args(large[arg] for arg in n.args)
        if n in notes:
            notes.update({made[n]: notes[n] for made in (small, large) if n in made})
    return [(large if of_tile else small)[root] for root, of_tile in zip(roots, whole, strict=True)]


def _counts(roots: list[Node], of_tile: bool) -> dict[Node, str]:
    """Each value has a tile's `count` of elements or a group's `results`. A constant has what its readers need."""
    order, counts = walk(roots), dict[Node, str]()
    for n in order:
        of_args = {counts[arg] for arg in n.args if arg.level > Level.UNIFORM}
        large = n.op in ("input", "position", "spread") or ("count" in of_args and n.op != "fold")
        counts[n] = "count" if large else "results" if n.op in ("buffer", "fold") or "results" in of_args else ""
    needed_large = set(roots) if of_tile else set()
    for n in reversed(order):
        counts[n] = counts[n] or ("count" if n in needed_large else "results")
        if n.op == "fold" or (counts[n] == "count" and n.op != "spread"):
            needed_large.update(n.args)
    return counts


class _Lowering:
    def __init__(self, column: Column, soc: Soc, terms: HostTerms, notes: Notes) -> None:
        self.column, self.soc, self.terms, self.notes = column, soc, terms, notes
        self.stages: dict[str, Program] = {}

    def course(self, prefix: str, mode: Mode, names: list[str]) -> Course:
        reduced = {
            name: min(keepdims_of(root.shape))
            for name, root in zip(names, mode.roots, strict=True)
            if is_reduced(root.shape)
        }
        basic = rewrite(
            simplify(mode.roots, self.notes),
            lambda old, args: _basic(old.value, args[0]) if old.op == "reduce" else old.with_args(args),
            self.notes,
        )
        roots = dict(zip(names, expand(basic, self.soc, self.notes), strict=True))
        depth: dict[Node, int] = {}
        for n in walk(roots.values()):
            depth[n] = max((depth[arg] for arg in n.args), default=0) + (n.op == "reduce")
        numbers = {n: i for i, n in enumerate(n for n in depth if n.op == "reduce")}
        passes = []
        for level in range(1, max(depth.values()) + 1):
            folded = [n for n in numbers if depth[n] == level]
            inputs = self.stage(f"{prefix}Pass{level}", folded, {}, numbers)
            passes.append(
                Pass(f"{prefix}Pass{level}", tuple((numbers[n], n.value.kind.upper()) for n in folded), inputs)
            )
        whole = {name: root for name, root in roots.items() if name not in reduced}
        inputs = self.stage(f"{prefix}Rows", [], whole, numbers)
        self.stage(f"{prefix}Results", [], {name: roots[name] for name in reduced}, numbers)
        course = Course(prefix, mode.choices, tuple(passes), tuple(whole), inputs, tuple(reduced.items()))
        if course.rereads:
            self.stage(f"{prefix}AtOnce", list(numbers), whole, numbers)
        return course

    def stage(
        self, name: str, folded: list[Node], outputs: dict[str, Node], numbers: dict[Node, int]
    ) -> frozenset[str]:
        """Adds a stage that folds these reductions and computes these outputs. It returns the inputs that it reads."""
        machine, of_tile = Machine(self.soc, self.column.dtypes, self.notes), not name.endswith("Results")
        whole = [False] * len(folded) + [of_tile] * len(outputs)
        roots = _with_spreads([*folded, *outputs.values()], whole, numbers, folded, self.notes)
        results = [(f"result{numbers[n]}_", machine.value(root)) for n, root in zip(folded, roots, strict=False)]
        for output, root in zip(outputs, roots[len(folded) :], strict=True):
            results.append((f"{camel_case(output)}Result", machine.stored(root, self.column.dtypes[output])))
        counts = _counts([value for _, value in results], of_tile)
        buffers = {n: f"result{n.value}_" for n in counts if n.op == "buffer"}
        self.stages[name] = schedule(results, machine, self.terms, buffers, counts.__getitem__)
        return frozenset(leaves(roots, "input"))


def lower_reduction(
    typed: Typed, column: Column, soc: Soc, terms: HostTerms
) -> tuple[dict[str, Program], tuple[Course, ...]]:
    if not soc.has("DataCopyPad.ub_to_gm", "float32"):
        raise Unsupported("DataCopyPad, without which cores cannot store neighbouring results exactly")
    lowering = _Lowering(column, soc, terms, dict(typed.notes))
    found = modes(list(typed.outputs.values()), lowering.notes)
    courses = tuple(
        lowering.course(f"Mode{i}" if len(found) > 1 else "", mode, list(typed.outputs)) for i, mode in enumerate(found)
    )
    if any(column.dtypes[name] == "int64" for c in courses for name in c.whole) and not soc.has(
        "DataCopyPad.ub_to_gm", "int64"
    ):
        raise Unsupported("DataCopyPad for int64")
    return lowering.stages, courses
