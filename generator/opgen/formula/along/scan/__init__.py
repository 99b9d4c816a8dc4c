"""Running sums, products and extremes."""

from __future__ import annotations

from opgen.formula.along.row import Row
from opgen.i18n import _

FUNCTIONS = {"add": "cumsum", "mul": "cumprod", "max": "cummax", "min": "cummin"}

ROWS = (
    Row(
        "scan",
        __name__,
        arguments=("data", "axis"),
        shape=("scanned", "data", "axis"),
        functions=FUNCTIONS,
        result="running",
        does=_("round {0}: keeps a running total of {1} in {2}"),
        combines=True,
    ),
)
