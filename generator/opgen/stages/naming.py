"""Names for what stages read and write, after the formula's own."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opgen.cxx.naming import camel_case, unused
from opgen.formula.along.table import ALONG, INDEXED
from opgen.formula.graph import Node, Note, Notes, walk

_KINDS = {"add": "sum", "mul": "product", "max": "largest", "min": "least"}
_VALUES = {"join": "joined", "join_list": "joined", "pad": "padded", "roll": "rolled"}
_VALUES |= {"matmul": "product", **{op: row.result for op, row in ALONG.items()}}


def own_name(value: Node, notes: Notes) -> str:
    """That of its statement, if C++ can take it."""
    name = notes.get(value, Note()).name
    return camel_case(name) if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", name) else ""


class Names:
    def __init__(self, tensors: Iterable[str]) -> None:
        self.tensors = frozenset(map(camel_case, tensors))
        self._taken = {*self.tensors, "index", "folded", "total", "terms"}

    def for_memory(self, value: Node, notes: Notes) -> str:
        graph, own = walk([value]), own_name(value, notes)
        last = next((n for n in reversed(graph) if n.op in ("reduce", *_VALUES)), value)
        usual = _KINDS[last.value.kind] if last.op == "reduce" else _VALUES.get(last.op, "values")
        data = walk(last.args[1:]) if last.op in INDEXED else []
        source = next((camel_case(n.value) for n in (*data, *graph) if n.op == "input"), "")
        source = "" if value.op == "matmul" else source
        if own in self.tensors:
            own = f"{own}Kept"
        return unused(own or (f"{source}{usual.capitalize()}" if source else usual), self._taken)
