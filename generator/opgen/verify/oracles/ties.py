"""Where a formula leaves several answers right, the one that a kernel gave."""

from __future__ import annotations

from opgen.formula.along.meaning import meaning_of
from opgen.formula.along.table import ALONG
from opgen.formula.graph import Node
from opgen.formula.reference import Array, Values


def choice_in(root: Node, values: Values, actual: Array) -> tuple[Node, Array] | None:
    """If this output shows how ties were settled: the node that has them, and its right value that is nearest."""
    n = root
    while n.op == "cast" or (n.op, n.value) == ("viewed", "reshape"):
        n = n.args[0]
    nearest = meaning_of(n).nearest if n.op in ALONG else None
    found = nearest(n, root, values, actual) if nearest else None
    return None if found is None else (n, found)
