"""The stages of an elementwise kernel."""

from __future__ import annotations

from opgen.cxx.naming import camel_case, pascal_case
from opgen.formula.graph import leaves, node
from opgen.formula.promotion import kind_of
from opgen.i18n import _
from opgen.lowering.banks import side_of_input
from opgen.lowering.bodies import Context, Stages
from opgen.lowering.machine import machine_type
from opgen.lowering.program import Named, Unsupported
from opgen.lowering.rewrites import simplify
from opgen.lowering.schedule import Stage, schedule
from opgen.lowering.vector import number


def stages(context: Context) -> Stages:
    """`Compute`, and for each input of add_n the two stages that build its running sum."""
    roots = context.expand(simplify(list(context.typed.outputs.values()), context.notes))
    machine, terms = context.machine(), context.terms
    outputs = [
        (f"{camel_case(name)}Result", machine.stored(root, name))
        for name, root in zip(context.typed.outputs, roots, strict=True)
    ]
    found, sums = {}, {}
    for name in leaves(roots, "add_n"):
        kind, total = kind_of(context.dtypes[name]), f"{camel_case(name)}Sum"
        if kind == "bool":
            raise Unsupported(_("add_n for bool"))
        so_far = node("buffer", (), machine_type(kind), node("add_n", (), kind, name))
        sums[so_far] = Named(total, so_far.dtype, 1 - side_of_input(name, list(context.dtypes)))  # opposite its list
        zero = machine.tensor(number(0, so_far.dtype))
        added = machine.tensor(machine.binary("add", so_far, machine.value(node("input", (), kind, name))))
        found[f"Clear{pascal_case(name)}"] = schedule(Stage([(total, zero)]), machine, terms)
        found[f"Add{pascal_case(name)}"] = schedule(
            Stage([(total, added)], given={so_far: sums[so_far]}), machine, terms
        )
    return {"Compute": schedule(Stage(outputs, given=sums, keep_constants=True), machine, terms), **found}
