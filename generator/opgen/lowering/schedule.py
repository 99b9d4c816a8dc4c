"""From machine nodes to a program: one call for each, with the barriers that the vector unit needs between them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from opgen.cxx.naming import camel_case
from opgen.cxx.tokens import literal
from opgen.formula.graph import Node, Notes, node, walk
from opgen.lowering.banks import side_of_input
from opgen.lowering.buffers import Buffers, Named, Place, Slot, base, reads, width_of
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine
from opgen.lowering.order import Event, linearise
from opgen.lowering.program import Program, Step, Unsupported
from opgen.lowering.vector import CALLS, EXACT, SCALAR_OPERATORS, is_scalar
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc

# The RoundMode values that will do, best first. NONE rounds to nearest where it is allowed.
_MODES = {"rint": ("NONE", "RINT"), EXACT: ("NONE", "RINT", "TRUNC"), "trunc": ("TRUNC", "NONE")}


def schedule(
    results: Sequence[tuple[str, Node]],
    machine: Machine,
    terms: HostTerms,
    buffers: Mapping[Node, str],
    count_of: Callable[[Node], str] = lambda _: "count",
    keep_constants: bool = False,
) -> Program:
    """Compute each result into the named tensor. `buffers` names the tensors behind `buffer` nodes."""
    roots, soc, tensors = [value for _, value in results], machine.soc, list(machine.dtypes)
    inputs = (n for n in walk(roots) if n.op == "input")
    named = {n: Named(f"{camel_case(n.value)}Local", n.dtype, side_of_input(n.value, tensors)) for n in inputs}
    for n, name in buffers.items():  # a running sum lies opposite its list
        side = 1 - side_of_input(n.value.value, tensors) if isinstance(n.value, Node) else None
        named[n] = Named(name, n.dtype, side)
    for name, value in results:
        if value.op != "view":
            named.setdefault(value, Named(name, value.dtype))
    events = linearise(roots)
    plan = Buffers(events, named, keep_constants)
    events = _fuse_axpy(events, plan, roots, soc)
    plan.assign(events, roots)

    writer = _Writer(soc, terms, machine.notes, plan, count_of)
    writer.scalars(walk(roots))
    writer.constants()
    for event in events:
        writer.event(event)
    for name, value in results:
        writer.move(Named(name, value.dtype), value)
    return Program(plan.declared(), tuple(writer.steps), plan.scratch_bytes)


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


class _Writer:
    def __init__(
        self, soc: Soc, terms: HostTerms, notes: Notes, plan: Buffers, count_of: Callable[[Node], str]
    ) -> None:
        self.soc, self.terms, self.notes, self.plan, self.count_of = soc, terms, notes, plan, count_of
        self.steps: list[Step] = []
        self.names: dict[Node, str] = {}
        self.note = ""
        # Since the last barrier. At the start, the tile before may still be using any slot.
        self.read: set[Place | str] = {p for p in plan.places.values() if isinstance(p, Slot)}
        self.written: set[Place | str] = set()
        self.before_choice: list[tuple[set[Place | str], set[Place | str]]] = []

    def scalars(self, order: list[Node]) -> None:
        for n in order:
            if not is_scalar(n):
                continue
            cpp, args = DTYPES[n.dtype].cpp, [self.names[arg] for arg in n.args]
            if n.op == "const":
                plain = n.dtype in ("float32", "int32")
                self.names[n] = literal(n.value) if plain else f"static_cast<{cpp}>({literal(n.value)})"
            elif n.op == "host":
                self.names[n] = f"tiling_->{self.terms.field_for(n.value, cpp)}"
            else:
                if n.op == "single":
                    member = f"{camel_case(n.value[0])}Value_"
                    value = f"ToFloat({member})" if n.value[1] == "bfloat16" else f"static_cast<{cpp}>({member})"
                else:
                    value = (
                        f"static_cast<{cpp}>({args[0]})"
                        if n.op == "convert"
                        else f" {SCALAR_OPERATORS[n.op]} ".join(args)
                    )
                self.names[n] = f"k{sum(step.kind == 'scalar' for step in self.steps)}"
                self.steps.append(Step("scalar", self.names[n], (cpp, value)))

    def constants(self) -> None:
        if self.plan.kept:
            self.steps.append(Step("once"))
            for n in self.plan.kept:
                self.require("Duplicate", n.dtype)
                self.steps.append(Step("call", "Duplicate", (self.operand(n), self.operand(n.args[0]), "tileLength_")))
            self.steps.append(Step("end"))
            self.written |= {self.plan.place(n) for n in self.plan.kept}

    def event(self, event: Event) -> None:
        n = event.node
        if event.kind == "if":
            self.before_choice.append((set(self.read), set(self.written)))
            self.steps.append(Step("if", self.terms.field_for(n.value, "uint32_t")))
        elif event.kind in ("else", "end"):
            other = self.before_choice.pop()
            if event.kind == "else":
                self.before_choice.append((self.read, self.written))
                self.read, self.written = other
            else:
                self.read, self.written = self.read | other[0], self.written | other[1]
            self.steps.append(Step("else" if event.kind == "else" else "end"))
        elif event.source:
            self.move(self.plan.place(n), event.source)
        elif not is_scalar(n) and n.op not in ("input", "buffer", "view") and n not in self.plan.kept:
            self.compute(n)

    def operand(self, value: Node, dtype: str = "") -> str:
        return (
            self.names[value] if is_scalar(value) else self.plan.operand(self.plan.place(value), dtype or value.dtype)
        )

    def require(self, api: str, dtype: str) -> None:
        if not self.soc.has(api, dtype):
            raise Unsupported(f"{api} for {DTYPES[dtype].short}")

    def call(self, name: str, target: Place, sources: Sequence[Node], args: Sequence[str], note: str = "") -> None:
        used = {self.plan.place(source) for source in sources if not is_scalar(source)}
        if target in self.read or self.written & {target, *used}:
            self.steps.append(Step("barrier"))
            self.read, self.written = set(), set()
        if note and note != self.note:
            self.steps.append(Step("comment", note))
            self.note = note
        self.read |= used
        self.written.add(target)
        self.steps.append(Step("call", name, tuple(args)))

    def halves(self, value: Node) -> str:
        """How many 16-bit lanes the value fills. And, Or and Not work on those."""
        count = self.count_of(value)
        if value.dtype == "mask":
            return f"{count}Padded / {16 if self.soc.has('Select.per_element') else 4}"
        return {1: f"({count} + 1) / 2", 2: count}.get(width_of(value.dtype), f"{count} * {width_of(value.dtype) // 2}")

    def move(self, target: Place, value: Node) -> None:
        if self.plan.place(value) != target:
            source = self.operand(value, "uint16")
            self.call("Or", target, [value], [self.plan.operand(target, "uint16"), source, source, self.halves(value)])

    def compute(self, n: Node) -> None:
        origin = n.value if n.op == "axpy" else n
        count = self.count_of(origin)
        if n.op in ("bitand", "bitor", "invert"):
            name, args = CALLS[n.op][0], [*(self.operand(v, "uint16") for v in (n, *n.args)), self.halves(n)]
        elif n.op == "axpy":
            name, args = "Axpy", [*map(self.operand, n.args), count]
        elif n.op == "convert":
            name, args = "Cast", [self.operand(n), self.operand(n.args[0]), self.round_mode(n), count]
        elif n.op == "fold":  # the reduction template has a function for this and the next two
            spare, source = self.plan.spares[n], n.args[0]
            name, args = f"Fold<{n.value[0]}>", [self.operand(n), self.operand(source)]
            args += [] if spare == self.plan.place(source) else [self.plan.operand(spare, "float32")]
        elif n.op in ("spread", "position"):
            name, args = n.value, [self.operand(n), *map(self.operand, n.args)]
        else:
            name, args = CALLS[n.op][is_scalar(n.args[-1])], [self.operand(n), *map(self.operand, n.args)]
            self.require(name, n.args[-1].dtype)
            whole = self.soc.has("Select.per_element")
            if n.op == "compare":
                name = name if whole else "CompareByRepeat"
                args += [f"CMPMODE::{n.value.upper()}", f"{count}Padded"]
            elif n.op == "select" and whole:
                args += [f"SELMODE::VSEL_TENSOR_{'SCALAR' if is_scalar(n.args[2]) else 'TENSOR'}_MODE", count]
            elif n.op == "select":
                name, args = "SelectByRepeat", [*args, f"{count}Padded"]
            else:
                args.append(count)
        self.call(name, self.plan.place(n), n.args, args, self.notes.get(origin, ""))

    def round_mode(self, n: Node) -> str:
        source = n.args[0].dtype
        modes = _MODES.get(n.value, (n.value.upper(),))
        if source.startswith("int") and n.dtype == "float32" and n.value == "rint":
            modes = modes[::-1]  # 950 has only RINT here, so prefer what most SoCs share
        found = next((mode for mode in modes if self.soc.has(f"Cast.{source}.{n.dtype}", f"CAST_{mode}")), None)
        if found is None:
            raise Unsupported(f"Cast from {DTYPES[source].short} to {DTYPES[n.dtype].short}")
        return f"RoundMode::CAST_{found}"
