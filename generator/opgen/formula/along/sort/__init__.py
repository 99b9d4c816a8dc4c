"""The order of each line. A sort takes the elements in that order."""

from __future__ import annotations

from opgen.formula.along.row import Row
from opgen.i18n import _

ROWS = (
    Row(
        "rank",
        __name__,
        arguments=("data", "axis", "kept", "largest_first"),
        shape=("ranked", "data", "axis", "kept"),
        functions={None: "argsort"},
        result="order",
        does=_("round {0}: sorts {1}, and gives the order to {2}"),
        whole_rows=True,
        gives_indices=True,
    ),
)
