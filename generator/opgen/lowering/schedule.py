"""From machine nodes to a program: their order, their places, and then their instructions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from opgen.cxx.naming import camel_case
from opgen.formula.graph import Node, node, walk
from opgen.lowering import tensor_names
from opgen.lowering.banks import side_of_input
from opgen.lowering.buffers import Buffers, Wishes, base, reads
from opgen.lowering.host import HostTerms
from opgen.lowering.instructions import Writer
from opgen.lowering.machine import Machine
from opgen.lowering.order import Event, linearise
from opgen.lowering.program import Field, Named, Number, Program
from opgen.lowering.vector import is_scalar, number
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

_MAX_KEPT_CONSTANTS = 3  # each takes a buffer for good, and so shortens the tile
_KEPT_TYPES = ("float32", "float16", "int32", "int16")  # every SoC can Duplicate these
_MAX_TIDY_BYTES = 64  # of scratch; past that, a longer tile matters more than the names
_MAX_TIDY_NODES = 600
_LIGHT_CYCLES, _LIGHT_BYTES = 16, 28  # such a stage mostly waits for its copies


@dataclass(frozen=True)
class Stage:
    """Machine nodes to compute. The steps come first, and then each output goes to the tensor of that name."""

    outputs: Sequence[tuple[str, Node]]
    steps: Sequence[Node] = ()
    given: Mapping[Node, Named] = field(default_factory=dict)  # besides the inputs' tiles
    count_of: Callable[[Node], str] = lambda _: "count"
    keep_constants: bool = False
    side: int = 0  # of the outputs
    wants_long_tiles: bool = False  # however light it is


def schedule(stage: Stage, machine: Machine, terms: HostTerms) -> Program:
    """A named value has a buffer to itself, unless the shorter tile would be felt."""
    if len(walk([*stage.steps, *(value for _, value in stage.outputs)])) <= _MAX_TIDY_NODES:
        roomy = _schedule(stage, machine, terms, tidy=True, frugal=False)
        calls_function = any(call.name.startswith("Compute") for call in roomy.calls)
        is_light = roomy.cycles <= _LIGHT_CYCLES and roomy.scratch_bytes <= _LIGHT_BYTES
        if is_light and not (calls_function or stage.wants_long_tiles):
            return roomy
        frugal = _schedule(stage, machine, terms, tidy=True, frugal=True)
        if frugal.scratch_bytes <= _MAX_TIDY_BYTES:
            return min(roomy, frugal, key=lambda program: program.scratch_bytes)
    return _schedule(stage, machine, terms, tidy=False, frugal=True)


def _schedule(stage: Stage, machine: Machine, terms: HostTerms, tidy: bool, frugal: bool) -> Program:
    early = set(walk(stage.steps))  # computed before the outputs' tiles are taken
    outputs, stand_ins, names = _outputs(stage, machine, early)
    roots, tensors = [*stage.steps, *(value for _, value in outputs)], list(machine.dtypes)
    order = walk(roots)
    given = {
        n: Named(f"{camel_case(n.value)}Local", n.dtype, side_of_input(n.value, tensors))
        for n in order
        if n.op == "input"
    }
    given |= stage.given
    reread = {tile.name for tile in given.values()}
    writable = set(stand_ins)
    for name, value in outputs:
        if value.op != "view" and value not in given and value not in early and value not in stand_ins:
            given[value] = Named(name, value.dtype, None if name in reread else stage.side)
            writable |= set() if name in reread else {value}
    events = linearise(roots, machine.notes if tidy else {})
    uses = [value for event in events for value in reads(event)]
    for n in order:
        source = n.args[0] if n.op in ("widen", "convert") else n
        if n.op == "widen" and source.value in machine.maybe_fp32:
            stand_ins[n] = given[source]
        if source.op == "input" and n.args and (n in stand_ins or (tidy and uses.count(n) > 1)):
            names[n] = tensor_names.of_value(source.value)
        elif tidy and n in machine.notes and n not in stand_ins:
            names[n] = tensor_names.of_value(machine.notes[n].name)
    for call in (n for n in order if tidy and n.op == "call"):
        for i, value in enumerate(call.args):
            names[value] = names.get(value) or tensor_names.argument(call.value[0], i)
    fills = [n for n in order if n.op == "fill" and n not in given and n not in stand_ins and stage.keep_constants]
    constants = _constants([n for n in fills if not _only_moved(n, events)], terms)
    views = [n for n in order if tidy and n.op == "view" and n.args[0].op in ("bitand", "bitor", "invert")]
    held_as = {view.args[0]: view.dtype for view in views}
    names |= {view.args[0]: names[view] for view in views if names.get(view)}
    wanted = {n: name for n, name in names.items() if name}
    wishes = Wishes(
        given, writable, wanted, stand_ins, constants, held_as, lambda n: stage.count_of(n) == "results", tidy, frugal
    )
    taken = tensor_names.TensorNames([*(tile.name for tile in given.values()), *(name for name, _ in outputs)])
    plan = Buffers(events, wishes, taken)
    events = _fuse_axpy(events, plan, roots, machine.soc)
    plan.assign(events, roots)
    return Writer(machine, terms, plan, stage.count_of).program(order, events, outputs, stage.steps)


def _outputs(
    stage: Stage, machine: Machine, early: set[Node]
) -> tuple[list[tuple[str, Node]], dict[Node, Named], dict[Node, str]]:
    """An output that may be fp32 is computed straight into its tile, so its last step must be its own."""
    outputs, stand_ins, names = [], dict[Node, Named](), dict[Node, str]()
    for name, value in stage.outputs:
        if value.op == "narrow" and value.value in machine.maybe_fp32:
            wide = value.args[0]
            while wide.op in ("widen", "view", "input", "buffer") or wide in early or wide in stand_ins:
                wide = node("mul", [wide, number(1, "float32")], "float32")
            value = value.with_args([wide])
            stand_ins[wide], names[wide] = Named(name, value.dtype, 0), tensor_names.of_value(value.value)
        outputs.append((name, value))
    return outputs, stand_ins, names


def _only_moved(value: Node, events: list[Event]) -> bool:
    readers = [event for event in events if value in reads(event)]
    return len(readers) == 1 and readers[0].source is value


def _constants(fills: list[Node], terms: HostTerms) -> dict[Node, Number | Field]:
    kept = [n for n in fills if n.dtype in _KEPT_TYPES and n.args[0].op in ("const", "host")]
    return {
        n: Number(value.value, n.dtype)
        if value.op == "const"
        else Field(terms.field_for(value.value, DTYPES[n.dtype].cpp))
        for n in kept[:_MAX_KEPT_CONSTANTS]
        for value in n.args
    }


def _fuse_axpy(events: list[Event], plan: Buffers, roots: list[Node], soc: Soc) -> list[Event]:
    """a + b * scalar is one call where it may overwrite a."""
    last = {value: i for i, event in enumerate(events) for value in reads(event)}
    # A fused product is read later than it stood, so its factor must outlive every sum that might take it in.
    for i, event in enumerate(events):
        for product in reads(event) if event.node.op == "add" else ():
            if product.op == "mul" and is_scalar(product.args[1]):
                last[base(product.args[0])] = max(last[base(product.args[0])], i)
    fused: dict[Node, Event | None] = {}
    for i, event in enumerate(events):
        n = event.node
        if event.kind != "compute" or n.op != "add" or n.dtype != "float32" or is_scalar(n.args[1]):
            continue
        for total, product in (n.args, n.args[::-1]):
            scaled = product.op == "mul" and is_scalar(product.args[1]) and plan.uses[product] == 1
            free = all(plan.is_scratch(v) and v not in roots for v in (n, total, product)) and last[total] == i
            if scaled and free and soc.has("Axpy", "float32"):
                axpy = node("axpy", [total, *product.args], n.dtype, n)
                plan.owner[axpy] = n
                fused[product], fused[n] = None, Event("compute", axpy)
                break
    kept = (fused.get(event.node, event) if event.kind == "compute" else event for event in events)
    return [event for event in kept if event]
