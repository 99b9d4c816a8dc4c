"""Reading and writing at indices."""

from __future__ import annotations

from opgen.formula.along.row import Row
from opgen.i18n import _

PUT_KINDS = ("none", "add", "mul", "max", "min")  # how `put` combines an update with what is there

ROWS = (
    Row(
        "take",
        __name__,
        arguments=("indices", "data", "axis"),
        shape=("taken", "data", "axis", "indices"),
        functions={None: "take"},
        result="taken",
        does=_("round {0}: reads at indices, from {1} to {2}"),
        picks=True,
    ),
    Row(
        "put",
        __name__,
        arguments=("indices", "data", "updates", "axis", "kind"),
        shape=("scattered", "data", "axis", "indices", "updates"),
        functions={None: "put"},
        result="updated",
        does=_("round {0}: writes at indices, from {1} to {2}"),
        combines=True,
        rereads=True,
    ),
)
