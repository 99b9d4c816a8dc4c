"""The stages of a kernel with reductions, for one SoC and dtype column.

The reductions that depend only on earlier ones form a pass. A pass recomputes what it needs from the input tile and
the earlier results, and folds. Then `Rows` writes the outputs of the whole shape, and `Results` the reduced ones.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from opgen.formula import shapes
from opgen.formula.graph import Level, Node, Notes, Reduction, leaves, node, rewrite, walk
from opgen.formula.typed import Typed, apply, cast, const
from opgen.lowering.expand import expand
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine
from opgen.lowering.program import Program, Unsupported
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import schedule
from opgen.lowering.vector import number
from opgen.naming import camel_case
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
        return apply("min", index, apply("max", apply("sub", _COUNT, const(1)), const(0)))  # 0 if there is nothing
    return fold(how.kind, value)


def _with_spreads(roots: list[Node], whole: list[bool], numbers: dict[Node, int], notes: Notes) -> list[Node]:
    """Reductions become the buffers that hold their results, spread over the tile where that is the shape needed."""
    extent = shapes.extents(roots)
    small: dict[Node, Node] = {}
    large: dict[Node, Node] = {}
    for n in extent:
        if n.op == "reduce":
            small[n] = node("buffer", (), "float", numbers[n])
        elif not extent[n].whole:
            small[n] = n.with_args(small[arg] for arg in n.args)
        if extent[n].reduced and n.dtype == "float":
            large[n] = node("spread", [small[n]], "float")
        else:  # only floats can be spread, so anything else is computed over the whole tile
            large[n] = n.with_args(large[arg] for arg in n.args)
        if n in notes:
            notes.update({made[n]: notes[n] for made in (small, large) if n in made})
    return [(large if is_whole else small)[root] for root, is_whole in zip(roots, whole, strict=True)]


class _Lowering:
    def __init__(self, column: Column, soc: Soc, terms: HostTerms, notes: Notes) -> None:
        self.column, self.soc, self.terms, self.notes = column, soc, terms, notes
        self.stages: dict[str, Program] = {}

    def course(self, prefix: str, mode: shapes.Mode, names: list[str]) -> Course:
        extent = shapes.extents(mode.roots)
        reduced = {
            name: min(extent[root].keepdims)
            for name, root in zip(names, mode.roots, strict=True)
            if extent[root].reduced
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
        passes = tuple(
            self.folding(f"{prefix}Pass{level}", [n for n in numbers if depth[n] == level], numbers)
            for level in range(1, max(depth.values()) + 1)
        )
        whole = [name for name in names if name not in reduced]
        inputs = self.storing(f"{prefix}Rows", {name: roots[name] for name in whole}, True, numbers)
        self.storing(f"{prefix}Results", {name: roots[name] for name in reduced}, False, numbers)
        return Course(prefix, mode.choices, passes, tuple(whole), inputs, tuple(reduced.items()))

    def folding(self, stage: str, reductions: list[Node], numbers: dict[Node, int]) -> Pass:
        machine = Machine(self.soc, self.column.dtypes, self.notes)
        sources = _with_spreads([n.args[0] for n in reductions], [True] * len(reductions), numbers, self.notes)
        values = [machine.tensor(machine.value(source)) for source in sources]
        uses = Counter([*values, *(arg for n in walk(values) for arg in n.args)])
        results = []
        for n, value in zip(reductions, values, strict=True):
            if uses[value] > 1 or not value.args or value.op == "view":  # a fold overwrites what it is given
                value = node("mul", [value, number(1, "float32")], "float32", numbers[n])
            fold = node("fold", [value], "float32", f"Fold<{n.value.kind.upper()}>")
            machine.notes[fold] = self.notes.get(n, "")
            results.append((f"result{numbers[n]}_", fold))
        self.add(stage, results, machine)
        return Pass(
            stage, tuple((numbers[n], n.value.kind.upper()) for n in reductions), frozenset(leaves(sources, "input"))
        )

    def storing(self, stage: str, outputs: dict[str, Node], whole: bool, numbers: dict[Node, int]) -> frozenset[str]:
        machine = Machine(self.soc, self.column.dtypes, self.notes)
        roots = _with_spreads(list(outputs.values()), [whole] * len(outputs), numbers, self.notes)
        stored = zip(outputs, roots, strict=True)
        self.add(
            stage,
            [(f"{camel_case(name)}Result", machine.stored(root, self.column.dtypes[name])) for name, root in stored],
            machine,
        )
        return frozenset(leaves(roots, "input"))

    def add(self, stage: str, results: list[tuple[str, Node]], machine: Machine) -> None:
        order = walk(value for _, value in results)
        counts: dict[Node, str] = {}
        for n in order:
            of_args = {counts[arg] for arg in n.args if arg.level > Level.UNIFORM}
            of_tile = n.op in ("input", "position", "spread") or "count" in of_args
            counts[n] = "count" if of_tile else "results" if n.op == "buffer" or "results" in of_args else ""
        otherwise = "results" if stage.endswith("Results") else "count"
        buffers = {n: f"result{n.value}_" for n in order if n.op == "buffer"}
        self.stages[stage] = schedule(
            results, self.soc, self.terms, machine.notes, buffers, lambda n: counts[n] or otherwise
        )


def lower_reduction(
    typed: Typed, column: Column, soc: Soc, terms: HostTerms
) -> tuple[dict[str, Program], tuple[Course, ...]]:
    if not soc.has("DataCopyPad.ub_to_gm", "float32"):
        raise Unsupported("DataCopyPad, without which cores cannot store neighbouring results exactly")
    lowering = _Lowering(column, soc, terms, dict(typed.notes))
    modes = shapes.modes(list(typed.outputs.values()), lowering.notes)
    courses = tuple(
        lowering.course(f"Mode{i}" if len(modes) > 1 else "", mode, list(typed.outputs)) for i, mode in enumerate(modes)
    )
    if any(column.dtypes[name] == "int64" for c in courses for name in c.whole) and not soc.has(
        "DataCopyPad.ub_to_gm", "int64"
    ):
        raise Unsupported("DataCopyPad for int64")
    return lowering.stages, courses
