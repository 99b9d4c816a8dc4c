"""The stages of an elementwise kernel, for one SoC and dtype column."""

from __future__ import annotations

from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.graph import leaves, node
from opgen.formula.typed import Typed, kind_of
from opgen.lowering.expand import expand
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine, machine_type
from opgen.lowering.program import Program, Unsupported
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import schedule
from opgen.lowering.vector import number
from opgen.spec.model import Column
from opgen.targets.socs import Soc


def lower_elementwise(typed: Typed, column: Column, soc: Soc, terms: HostTerms) -> dict[str, Program]:
    """`Compute`, and for each input of add_n the two stages that build its running sum."""
    notes = dict(typed.notes)
    roots = expand(simplify(list(typed.outputs.values()), notes), soc, notes)
    machine = Machine(soc, column.dtypes, notes)
    results = [
        (f"{camel_case(name)}Result", machine.stored(root, column.dtypes[name]))
        for name, root in zip(typed.outputs, roots, strict=True)
    ]
    stages, sums = {}, {}
    for name in leaves(roots, "add_n"):
        kind, total = kind_of(column.dtypes[name]), f"{camel_case(name)}Sum"
        if kind == "bool":
            raise Unsupported("add_n for bool")
        so_far = node("buffer", (), machine_type(kind), node("add_n", (), kind, name))
        sums[so_far] = total
        zero = machine.tensor(number(0, so_far.dtype))
        added = machine.binary("add", so_far, machine.value(node("input", (), kind, name)))
        stages[f"Clear{pascal_case(name)}"] = schedule([(total, zero)], machine, terms, {})
        stages[f"Add{pascal_case(name)}"] = schedule([(total, added)], machine, terms, {so_far: total})
    # The stages share the scratch buffer, so a constant survives in it only if Compute is alone.
    return {"Compute": schedule(results, machine, terms, sums, keep_constants=not sums), **stages}
