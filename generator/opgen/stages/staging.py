"""A formula's stages in the order in which they run, with the conditions under which each does."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from opgen.cxx.naming import camel_case, pascal_case, unused
from opgen.formula.graph import Node, Notes, frontier, node, rewrite, walk
from opgen.formula.typed import Typed
from opgen.formula.views.shaping import EACH, view_of, without_gaps
from opgen.stages.conditions import ALWAYS, NEVER, any_of, both, needed_for
from opgen.stages.cutting import FOLDED, Cutter, Draft, Target
from opgen.stages.interleaving import without_interleaving
from opgen.stages.lines import as_lines
from opgen.stages.model import Access, Kept, Measure, Memory, Stage, Staging
from opgen.stages.naming import Names, own_name
from opgen.stages.products import Inputs, with_biases
from opgen.stages.reductions import as_folds


def staging(typed: Typed, inputs: Inputs, notes: Notes) -> Staging:
    """It adds to `notes` those of the nodes that it makes."""
    values = list(typed.outputs.values())
    for prepared in (as_folds, as_lines, without_interleaving):
        values = prepared(values, notes)
    roots = dict(zip(typed.outputs, with_biases(values, notes, inputs), strict=True))
    cutter, in_place = Cutter(list(roots.values()), notes, Names([*inputs.dtypes, *typed.outputs])), {}
    for name in sorted(roots, key=lambda name: -len(walk([roots[name]]))):  # the largest may compute the others
        root, target = roots[name], Target(Memory("output", name), without_gaps(typed.outputs[name]))
        if name in inputs.dtypes:  # nothing may overwrite an input that a stage still has to read
            value = root.args[0] if root.op == "cast" else root
            held = cutter.keep(value)
            in_place[name] = Draft(target, target.view, root.with_args([held]) if root.op == "cast" else held)
        else:
            cutter.write(root, target)
    drafts = [*cutter.drafts, *in_place.values()]
    needed, measured = _conditions(drafts)
    measures = tuple(Measure(name, n, measured[n]) for n, name in _measure_names(measured, notes).items())
    finisher = _Finisher(notes, cutter.names, {m.value: node("measure", (), "int", m.name) for m in measures})
    stages, written = list[Stage](), dict[Memory, int]()
    for i, draft in enumerate(drafts):
        stage = finisher.stage(draft, both(needed.get(draft.target.memory, ALWAYS), draft.runs))
        after = [written.get(source.memory, -1) for source in stage.sources]
        after += [s.round for s in stages[: len(cutter.drafts)]] if i >= len(cutter.drafts) else []
        each = typed.count if any(n is EACH for n in walk([stage.target.view, stage.over])) else None
        stages.append(replace(stage, round=max(after, default=-1) + 1, items=draft.items or each))
        written[stage.target.memory] = max(written.get(stage.target.memory, 0), stages[-1].round)
    kept = (Kept(m.name, _held_as(value), view_of(value), needed[m]) for m, value in cutter.kept.items())
    running = (stage for stage in stages if stage.runs is not NEVER)
    return Staging(tuple(sorted(running, key=lambda stage: stage.round)), tuple(kept), measures)


def _held_as(value: Node) -> str:
    """A float that has been rounded needs no more bits than that."""
    return str(value.op == "cast" and value.dtype == "float" and value.value or value.dtype)


def _values(draft: Draft) -> list[Node]:
    return [draft.value, *([draft.fold.term] if draft.fold else draft.along.operands if draft.along else [])]


def _leaves(roots: list[Node]) -> list[Node]:
    """The tiles, and the integers from shapes, that the arithmetic reads."""
    return frontier(roots, lambda n: n.op in ("tile", "rule"))


def _need(roots: list[Node], leaf: Node) -> Node:
    bare = rewrite(roots, lambda old, args: node("tile", (), "", old) if old.op == "tile" else old.with_args(args))
    return needed_for(bare, node("tile", (), "", leaf) if leaf.op == "tile" else leaf)


def _conditions(drafts: list[Draft]) -> tuple[dict[Memory, Node], dict[Node, Node]]:
    """When each value in the workspace is needed, and each measure."""
    needed = {draft.target.memory: NEVER for draft in drafts if draft.target.memory.kind == "workspace"}
    measured: dict[Node, Node] = {}
    for draft in reversed(drafts):
        runs = both(needed.get(draft.target.memory, ALWAYS), draft.runs)
        for leaf in _leaves(_values(draft)):
            when = both(runs, _need(_values(draft), leaf))
            if leaf.op == "rule":
                measured[leaf] = any_of([measured.get(leaf, NEVER), when])
            elif leaf.value in needed and leaf.value != draft.target.memory:
                needed[leaf.value] = any_of([needed[leaf.value], when])
    return needed, measured


def _measure_names(measured: Collection[Node], notes: Notes) -> dict[Node, str]:
    taken = {"jobs", "workspaceBytes"}
    usual = {"product": "count", "rank_of": "rank", "item": "size"}
    own = {n: camel_case(n.args[0].value) if n.args[0].op == "named" else own_name(n, notes) for n in measured}
    return {n: unused(f"{name}Value" if name else usual.get(n.value, "number"), taken) for n, name in own.items()}


class _Finisher:
    def __init__(self, notes: Notes, names: Names, measures: dict[Node, Node]) -> None:
        self.notes, self.names, self.measures = notes, names, measures
        self._stages: set[str] = set()

    def stage(self, draft: Draft, runs: Node) -> Stage:
        memory, values = draft.target.memory, _values(draft)
        target = Access(camel_case(memory.name), memory, draft.target.view, ALWAYS)
        taken, sources = {target.name, FOLDED, "total", "terms", "positions", "keys"}, {}
        for leaf in (leaf for leaf in _leaves(values) if leaf.op == "tile"):
            own, usual = own_name(leaf, self.notes), camel_case(leaf.value.name)
            name = unused(own if own and own not in self.names.tensors else usual, taken)
            while name != usual and name in self.names.tensors:
                name = unused(usual, taken)
            sources[leaf] = Access(name, leaf.value, leaf.args[0], _need(values, leaf))

        def rule(old: Node, args: list[Node]) -> Node:
            if old in sources:
                return node("input", (), old.dtype, sources[old].name)
            return self.measures.get(old) or old.with_args(args)

        value, *term = rewrite(values, rule, self.notes)
        for leaf in (n for n in walk([value, *term, *([draft.fold.start] if draft.fold else [])]) if not n.args):
            self.notes.pop(leaf, None)  # several statements may share it
        fold = draft.fold and replace(draft.fold, term=term[0])
        name = unused(pascal_case(target.name) + "Margins" * bool(draft.margins), self._stages)
        along = draft.along and replace(draft.along, operands=tuple(term))
        parts = fold, draft.rolls, draft.margins, along
        return Stage(name, draft.text, runs, draft.over, (*sources.values(),), target, value, *parts)
