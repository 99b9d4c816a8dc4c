"""The stages of a kernel with reductions.

The reductions that depend only on earlier ones form a pass. `Compute` holds all the passes and then the outputs of the
whole shape. Where a reduction fits one tile it runs straight through; otherwise it runs once for each pass and piece,
and recomputes what it needs. `Results` writes the reduced outputs.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from opgen.cxx.naming import camel_case
from opgen.formula.graph import Level, Node, Note, Notes, leaves, node, rewrite, walk
from opgen.formula.modes import Mode, modes
from opgen.formula.shapes import is_reduced, is_whole
from opgen.formula.typed import Typed
from opgen.i18n import _
from opgen.lowering import tensor_names
from opgen.lowering.bodies import Context, Stages
from opgen.lowering.program import Named, Program, Unsupported
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import Stage, schedule
from opgen.patterns.rows.folds import as_folds


@dataclass(frozen=True)
class Pass:
    number: int
    folds: tuple[tuple[int, str], ...]  # each result's number, and SUM, MAX, MIN or PROD
    inputs: frozenset[str]


@dataclass(frozen=True)
class Course:
    """What the kernel does with each group of results, in one mode."""

    prefix: str
    passes: tuple[Pass, ...]  # with whole outputs, a last one that folds nothing
    whole: tuple[str, ...]  # outputs
    reduced: tuple[str, ...]
    result_names: tuple[str, ...] = field(compare=False)  # the first column's serve all

    @property
    def rereads(self) -> bool:
        return len(self.passes) > 1


@dataclass(frozen=True)
class _Folded:
    course: Course
    roots: dict[str, Node]


def _folded(typed: Typed, notes: Notes) -> list[_Folded]:
    found = modes(list(typed.outputs.values()), notes)
    return [
        _course(f"Mode{i}" if len(found) > 1 else "", mode, list(typed.outputs), notes) for i, mode in enumerate(found)
    ]


def _levels(roots: list[Node]) -> dict[Node, int]:
    """Each reduction, with the pass that it belongs to."""
    depth: dict[Node, int] = {}
    for n in walk(roots):
        depth[n] = max((depth[arg] for arg in n.args), default=0) + (n.op == "reduce")
    return {n: level for n, level in depth.items() if n.op == "reduce"}


def _course(prefix: str, mode: Mode, names: list[str], notes: Notes) -> _Folded:
    reduced = [name for name, root in zip(names, mode.roots, strict=True) if is_reduced(root.shape)]

    def rule(old: Node, args: list[Node]) -> Node:
        return as_folds(old.value, args[0]) if old.op == "reduce" else old.with_args(args)

    roots = dict(zip(names, rewrite(simplify(mode.roots, notes), rule, notes), strict=True))
    levels, passes = _levels(list(roots.values())), []
    for number in range(1, max(levels.values(), default=0) + 1):
        folds = tuple((i, n.value.kind.upper()) for i, n in enumerate(levels) if levels[n] == number)
        passes.append(Pass(number, folds, frozenset(leaves([n for n in levels if levels[n] <= number], "input"))))
    if whole := tuple(name for name in names if name not in reduced):
        passes.append(Pass(len(passes) + 1, (), frozenset(leaves(roots.values(), "input"))))
    results = tuple(_result_name(n, notes) for n in levels)
    return _Folded(Course(prefix, tuple(passes), whole, tuple(reduced), results), roots)


def _result_name(fold: Node, notes: Notes) -> str:
    """After what is reduced, as in xMax."""
    (value,) = fold.args
    squared = value.op == "mul" and value.args[0] is value.args[1]
    name = value.value if value.op == "input" else notes.get(value, Note()).name
    own = tensor_names.of_value(name) or ("square" if squared else value.op if value.op in ("abs", "exp") else "row")
    return f"{own}{fold.value.kind.capitalize()}"


def result_names(courses: tuple[Course, ...]) -> tuple[str, ...]:
    """The modes' results share buffers by number."""
    names = tensor_names.TensorNames(())
    most = max(len(course.result_names) for course in courses)
    wishes = ({name for course in courses for name in course.result_names[i : i + 1]} for i in range(most))
    return tuple(names.new(min(wish) if len(wish) == 1 else "reduced") for wish in wishes)


def _with_spreads(
    roots: list[Node], of_tile: bool, numbers: Mapping[Node, int], folded: Container[Node], notes: Notes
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
            # A spread value is the work of the statement that reads it.
            notes.update({made[n]: notes[n] for made in (small, large) if n in made and made[n].op != "spread"})
    return [(large if of_tile else small)[root] for root in roots]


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
        if n.op == "fold" or (counts[n] == "count" and n.op not in ("spread", "pass")):
            needed_large.update(n.args)
    return counts


def stages(context: Context, found: list[tuple[Course, ...]]) -> Stages:
    """It adds the courses that they belong to to `found`."""
    if not context.soc.has("DataCopyPad.ub_to_gm", "float32"):
        raise Unsupported(_("DataCopyPad, without which cores cannot store neighbouring results exactly"))
    programs, by_mode = {}, _folded(context.typed, context.notes)
    found.append(tuple(folded.course for folded in by_mode))
    results = result_names(found[0])
    for folded in by_mode:
        course = folded.course
        context.require_exact_copies(context.dtypes[name] for name in (*course.passes[-1].inputs, *course.whole))
        before = _levels(list(folded.roots.values()))
        # Expanding rebuilds the reductions too, so they go along as roots, and keep their numbers.
        expanded = context.expand([*folded.roots.values(), *before])
        roots, folds = dict(zip(folded.roots, expanded, strict=False)), expanded[len(folded.roots) :]
        lowering = _Lowering(context, {n: i for i, n in enumerate(folds)}, results)
        passes = [[folds[i] for i, _ in step.folds] for step in course.passes]
        programs[f"{course.prefix}Compute"] = lowering.stage(passes, {name: roots[name] for name in course.whole})
        programs[f"{course.prefix}Results"] = lowering.stage([], {name: roots[name] for name in course.reduced})
    return programs


@dataclass(frozen=True)
class _Lowering:
    context: Context
    numbers: Mapping[Node, int]
    results: tuple[str, ...]

    def stage(self, passes: list[list[Node]], outputs: dict[str, Node]) -> Program:
        machine, notes, of_tile = self.context.machine(), self.context.notes, bool(passes)
        steps, given = list[Node](), dict[Node, Named]()
        for number, folded in enumerate(passes, 1):
            folds = [machine.value(n) for n in _with_spreads(folded, False, self.numbers, folded, notes)]
            given |= {fold: Named(self.results[fold.value[1]], "float32") for fold in folds}
            steps += [node("pass", folds, "", number)] if number < len(passes) else folds
        roots = _with_spreads(list(outputs.values()), of_tile, self.numbers, (), notes)
        stored = [
            (f"{camel_case(name)}Result", machine.stored(root, name)) for name, root in zip(outputs, roots, strict=True)
        ]
        counts = _counts([*steps, *(value for _, value in stored)], of_tile)
        given |= {n: Named(self.results[n.value], "float32") for n in counts if n.op == "buffer"}
        usual = "count" if of_tile else "results"
        # Each tile takes many short calls, and with more rows in it they weigh less.
        stage = Stage(stored, steps, given, lambda n: counts.get(n, usual), wants_long_tiles=len(passes) > 1)
        return schedule(stage, machine, self.context.terms)
