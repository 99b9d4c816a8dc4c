"""Decides what is read through a view, what is written through one, and what must pass through the workspace.

A view moves down an expression to the tensors that it reads. Joining, padding and rolling move up to the tensor that
is written. Whatever can do neither is a stage of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from opgen.formula.along.table import ALONG
from opgen.formula.graph import Level, Node, Note, Notes, annotate, frontier, node, rewrite, walk
from opgen.formula.operations import MOVES, Moves
from opgen.formula.views.shaping import (
    DENSE,
    EACH,
    as_node,
    call,
    is_call,
    item_views,
    listed,
    shape_of,
    view_of,
    without_gaps,
)
from opgen.stages.conditions import ALWAYS, any_of, both, opposite
from opgen.stages.model import Along, Fold, Memory
from opgen.stages.naming import Names

_WRITTEN = ("reduce", *(name for name, moves in MOVES.items() if moves is Moves.AS_WRITTEN))
_NOT_ELEMENTWISE = (*MOVES, "reduce", "expand_dims", "input", "item_of")
_FINISHED = ("reduce", *ALONG)  # what follows from one of these alone is part of its stage
_IN_WHOLE_ROWS = tuple(op for op, row in ALONG.items() if row.whole_rows)
FOLDED = "folded"  # the name under which a stage's value reads the result of that


@dataclass(frozen=True)
class Target:
    memory: Memory
    view: Node
    runs: Node = ALWAYS
    convert: Callable[[Node], Node] = lambda value: value  # the casts that lay above


@dataclass(frozen=True)
class Draft:
    """A stage whose value still reads `tile` nodes, each of which has its memory and its view."""

    target: Target
    over: Node
    value: Node
    fold: Fold | None = None
    rolls: tuple[Node, ...] = ()
    margins: tuple[str, Node] | None = None
    along: Along | None = None
    items: Node | None = None
    text: str = ""
    others: tuple[Node, ...] = ()  # further conditions under which it runs, the last first

    @property
    def work(self) -> object:
        return replace(self, target=Target(self.target.memory, self.target.view), text="", others=())

    @property
    def runs(self) -> Node:
        return any_of([*self.others, self.target.runs])


def tile(memory: Memory, view: Node, dtype: str) -> Node:
    return node("tile", [view], dtype, memory)


def _has_no_gaps(view: Node) -> bool:
    while is_call(view, "reshape", "expand_dims", "squeeze", "with_rank"):
        view = view.args[0]
    if view.op == "choose":
        return all(map(_has_no_gaps, view.args[1:]))
    return view.op in ("given", "kept") or is_call(view, *DENSE, "nth")


def _is_only_rounded(convert: Callable[[Node], Node], dtype: str) -> bool:
    """Whether the cube can store its sums so by itself."""
    sums = node("input", (), dtype, FOLDED)
    return convert(sums) is sums or (convert(sums).dtype == dtype == "float" and convert(sums).args[0] is sums)


def _finished(roots: list[Node]) -> dict[Node, Node]:
    """Each reduction, by the last value that follows from it alone, as a mean does from a sum."""
    graph, readers = walk(roots), dict[Node, set[Node]]()
    for n in graph:
        for arg in n.args:
            readers.setdefault(arg, set()).add(n)
    found = {}
    for last in (n for n in graph if n.op in _FINISHED):
        reduction = last
        while len(readers.get(last, ())) == 1:
            (reader,) = readers[last]
            is_alone = all(arg is last or arg.level < Level.TENSOR for arg in reader.args)
            if not is_alone or reader.op in (*_NOT_ELEMENTWISE, "choose") or (reader in roots and reader.op == "cast"):
                break
            last = reader
        found[last] = reduction
    return found


class Cutter:
    def __init__(self, roots: list[Node], notes: Notes, names: Names) -> None:
        self.notes, self.names, self._folds = notes, names, _finished(roots)
        self.drafts: list[Draft] = []
        self.kept: dict[Memory, Node] = {}  # each with its value
        self._read: dict[Node, Node] = {}

    def _operands(self, value: Node) -> list[Node]:
        """The tensors that an elementwise expression reads."""
        ends = frontier([value], lambda n: n.op in _NOT_ELEMENTWISE or n in self._folds or n.level < Level.TENSOR)
        return [n for n in ends if n.level == Level.TENSOR]

    def read(self, value: Node) -> Node:
        """The same value as an elementwise expression of tiles."""
        for n in self._operands(value):
            if n not in self._read:
                self._note(n, self._operand(n))
        for n in walk([value], skip=self._read):
            args = [self._read[arg] for arg in n.args]
            if n.op == "choose" and args[1].op == args[2].op == "tile" and args[1].value == args[2].value:
                view = node("choose", [args[0], args[1].args[0], args[2].args[0]], "view")
                self._note(n, tile(args[1].value, view, n.dtype))
            else:
                self._note(n, n.with_args(args))
        return self._read[value]

    def _note(self, old: Node, new: Node) -> None:
        self._read[old] = new
        if old in self.notes:
            annotate(self.notes, new, self.notes[old])

    def _operand(self, n: Node) -> Node:
        if n.op in ("input", "item_of", "iota"):
            return tile(Memory("iota", "index") if n.op == "iota" else Memory("input", n.value), view_of(n), n.dtype)
        if n.op in _WRITTEN or n in self._folds:
            return self.keep(n)
        value = n.args[0]
        name, given = ("expand_dims", (listed(n.value),)) if n.op == "expand_dims" else (n.value, n.args[1:])
        inner = self.read(value)
        views = {t.args[0] for t in walk([inner]) if t.op == "tile"}
        is_whole = inner.op == "tile" or self._is_whole(value)
        if name == "reshape" and not (is_whole and all(map(_has_no_gaps, views))):
            inner, is_whole = self.keep(value), True

        def rule(old: Node, args: list[Node]) -> Node:
            if old.op != "tile":
                return old.with_args(args)
            view = old.args[0] if is_whole else call("broadcast_to", old.args[0], shape_of(value))
            return old.with_args([call(name, view, *given)])

        return rewrite([inner], rule, self.notes)[0]

    def _is_whole(self, value: Node) -> bool:
        """Whether each tile that it reads has the value's own shape."""
        if value.op == "choose" and value.level == Level.TENSOR:
            return all(map(self._is_whole, value.args[1:]))
        return all(view_of(operand) is view_of(value) for operand in self._operands(value))

    def keep(self, value: Node) -> Node:
        """Puts the value in the workspace."""
        memory = next((memory for memory, held in self.kept.items() if held is value), None)
        if memory is None:
            memory = Memory("workspace", self.names.for_memory(value, self.notes))
            self.write(value, Target(memory, node("kept", (), "view", memory.name)))
            self.kept[memory] = value
        return tile(memory, node("kept", (), "view", memory.name), value.dtype)

    def _is_written(self, value: Node) -> bool:
        """Whether it takes fewer stages when it goes straight to its target."""
        while value.op == "cast" and value not in self._read:
            value = value.args[0]
        if value.op == "choose":
            return value.level == Level.TENSOR and any(map(self._is_written, value.args[1:]))
        is_reshaped = (value.op, value.value) == ("viewed", "reshape") and value.args[0].op not in ("input", "iota")
        return value not in self._read and (value.op in _WRITTEN or is_reshaped or self._fold_in(value) is not None)

    def _fold_in(self, value: Node) -> Node | None:
        """The reduction that is all that the value reads."""
        operands = self._operands(value)
        if len(operands) != 1 or operands[0] in self._read or view_of(value) is not view_of(operands[0]):
            return None
        return operands[0] if operands[0].op in _FINISHED else self._folds.get(operands[0])

    def write(self, value: Node, target: Target) -> None:
        view, convert = target.view, target.convert
        if not self._is_written(value):
            self._add(value, Draft(target, view, convert(self.read(value))))
        elif value.op == "cast":
            self.write(value.args[0], replace(target, convert=lambda inner: convert(value.with_args([inner]))))
        elif value.op == "choose":
            test, yes, no = value.args
            self.write(yes, replace(target, runs=both(target.runs, test)))
            self.write(no, replace(target, runs=both(target.runs, opposite(test))))
        elif value.op == "viewed" and _has_no_gaps(view):
            inner, whole = value.args[0], view.args[0] if is_call(view, "reshape") else view
            view = call("reshape", whole, shape_of(inner)) if whole.op == "kept" else without_gaps(inner)
            self.write(inner, replace(target, view=view))
        elif value.op == "join":
            for i, item in enumerate(value.args[1:]):
                self.write(item, replace(target, view=call("place", view, item_views(value), value.args[0], i)))
        elif value.op == "join_list":
            views = item_views(value)
            item = tile(Memory("input", value.value[0]), call("nth", views, EACH), value.dtype)
            place = replace(target, view=call("place", view, views, value.args[0], EACH))
            self._add(value, Draft(place, place.view, convert(item), items=call("length", views)))
        elif value.op == "pad":
            inner, widths, filling = value.args
            self.write(inner, replace(target, view=call("inside", view, widths)))
            own = convert(filling) if value.value == "constant" else tile(target.memory, view, "")
            self._add(value, Draft(target, view, own, margins=(value.value, widths)))
        elif value.op == "roll":
            self._add(value, Draft(target, view, convert(self.read(value.args[0])), rolls=value.args[1:]))
        elif value.op == "matmul" and _has_no_gaps(view) and _is_only_rounded(convert, value.dtype):
            self._add(value, Draft(target, view, node("input", (), value.dtype, FOLDED), along=self._product(value)))
        elif (reduction := self._fold_in(value)) and (reduction.op not in _IN_WHOLE_ROWS or _has_no_gaps(view)):
            result = node("input", (), reduction.dtype, FOLDED)
            (finish,) = rewrite([value], lambda old, args: result if old is reduction else old.with_args(args))
            if reduction.op == "reduce":
                term, axes, start = reduction.args
                fold = Fold(reduction.value.kind, axes, self.read(term), start)
                self._add(value, Draft(target, view_of(term), convert(finish), fold))
            else:
                self._add(value, Draft(target, view, convert(finish), along=self._along(reduction)))
        else:
            self._add(value, Draft(target, view, convert(self.read(value))))

    def _along(self, n: Node) -> Along:
        row = ALONG[n.op]

        def operand(value: Node) -> Node:
            if row.whole_rows and value.op != "input":
                return self.keep(value)
            is_view = value.op not in _WRITTEN and self._operands(value) == [value] and value not in self._folds
            if not row.picks or (is_view and (read := self.read(value)).op == "tile" and read.value.kind != "iota"):
                return self.read(value)
            return self.keep(value)

        tensors = n.args[: row.tensors]
        return Along(n.op, n.value, (*map(operand, tensors),), (*map(view_of, tensors),), n.args[len(tensors) :])

    def _product(self, n: Node) -> Along:
        operands = [self.read(operand) if operand.op == "input" else self.keep(operand) for operand in n.args]
        return Along(n.op, None, (*operands,), (*map(view_of, n.args),), (*map(as_node, n.value),))

    def _add(self, value: Node, draft: Draft) -> None:
        """Branches that write the same thing share a stage."""
        draft = replace(draft, text=self.notes.get(value, Note()).text)
        twins = (i for i, other in enumerate(self.drafts) if other.work == draft.work)
        if (at := next(twins, None)) is None:
            self.drafts.append(draft)
        else:
            self.drafts[at] = replace(self.drafts[at], others=(draft.target.runs, *self.drafts[at].others))
