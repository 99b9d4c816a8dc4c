"""Which formulas run in stages."""

from __future__ import annotations

from opgen.formula.graph import walk
from opgen.spec.binding import bind, is_staged, nodes_of
from opgen.spec.model import Spec
from opgen.targets.dtypes import DTYPES


def runs_in_stages(spec: Spec) -> bool:
    """Those with several shapes, and the reductions that fp32 cannot hold or that a SoC cannot store in rows."""
    if is_staged(spec):
        return True
    if not nodes_of(spec, "reduce"):
        return False
    graphs = (walk(bind(spec, column).outputs.values()) for column in spec.all_columns())
    reductions = [n for graph in graphs for n in graph if n.op == "reduce" and n.args[0].dtype != "float"]
    is_inexact = any(n.value.kind in ("sum", "prod") or DTYPES[n.args[0].dtype].size > 2 for n in reductions)
    return is_inexact or not all(entry.soc.has("DataCopyPad.ub_to_gm", "float32") for entry in spec.socs)
