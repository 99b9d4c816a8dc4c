"""One call for each machine node, with the barriers that the vector unit needs between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from opgen.formula.graph import Node, Note
from opgen.i18n import _
from opgen.lowering import tensor_names
from opgen.lowering.buffers import Buffers
from opgen.lowering.host import HostTerms
from opgen.lowering.machine import Machine
from opgen.lowering.order import Event
from opgen.lowering.program import (
    ANY_FLOAT,
    Arithmetic,
    Barrier,
    Branch,
    Call,
    Coefficients,
    Comment,
    Converted,
    Count,
    Field,
    InPass,
    Instruction,
    Let,
    Named,
    Number,
    Operand,
    Option,
    Place,
    Program,
    Scalar,
    Single,
    Slot,
    TakeOutputs,
    Tensor,
    Unsupported,
    Variable,
    width_of,
)
from opgen.lowering.vector import CALLS, EXACT, SCALAR_OPERATORS, is_scalar
from opgen.targets.dtypes import DTYPES

# The RoundMode values that will do, best first. NONE rounds to nearest where it is allowed.
_MODES = {"rint": ("NONE", "RINT"), EXACT: ("NONE", "RINT", "TRUNC"), "trunc": ("TRUNC", "NONE")}
# For 64 floats, where it is not 1. A body of any float dtype is charged for its casts by bodies.py.
_CYCLES = {"div": 2, "exp": 2, "log": 2, "sqrt": 2, "select": 2, "widen": 0, "narrow": 0, "call": 0}
_SELF_SYNCHRONISING = ("call", "fold", "spread", "gcd")  # these functions start with a barrier


def _memory(place: Place) -> int | Named:
    return place.home if isinstance(place, Slot) else place


class Writer:
    def __init__(self, machine: Machine, terms: HostTerms, plan: Buffers, count_of: Callable[[Node], str]) -> None:
        self.soc, self.notes, self.terms, self.plan, self.count_of = machine.soc, machine.notes, terms, plan, count_of
        self.steps: list[Instruction] = []
        self.scalars: dict[Node, Scalar] = {}
        self.commented = {""}
        self.cycles = 0.0
        # Since the last barrier. At the start, the tile before may still be using any slot.
        self.read: set[int | Named] = {slot.home for slot in plan.slots}
        self.written: set[int | Named] = set()
        self.before_choice: list[tuple[set[int | Named], set[int | Named]]] = []

    def program(
        self, order: list[Node], events: list[Event], outputs: Sequence[tuple[str, Node]], first: Sequence[Node]
    ) -> Program:
        for n in filter(is_scalar, order):
            self.scalars[n] = self.scalar(n)
        self.steps += [] if first else [TakeOutputs()]
        for event in events:
            self.event(event)
            if first and event.node is first[-1] and event.kind in ("compute", "end"):
                self.steps.append(TakeOutputs())
        for name, value in outputs:
            self.move(Named(name, value.dtype), value)
        return Program(tuple(self.plan.slots), tuple(self.steps), self.cycles)

    def scalar(self, n: Node) -> Scalar:
        if n.op == "const":
            return Number(n.value, n.dtype)
        if n.op == "host":
            return Field(self.terms.field_for(n.value, DTYPES[n.dtype].cpp))
        args, name = [self.scalars[arg] for arg in n.args], self.notes.get(n, Note()).name
        value: Scalar
        if n.op == "single":
            name, value = n.value[0], Single(n.value[0], n.value[1], n.dtype)
        else:
            value = Converted(args[0], n.dtype) if n.op == "convert" else Arithmetic(SCALAR_OPERATORS[n.op], *args)
        variable = Variable(self.plan.names.new(tensor_names.of_value(name) or "scalar"))
        self.steps.append(Let(variable, n.dtype, value))
        return variable

    def event(self, event: Event) -> None:
        n = event.node
        if event.kind == "if":
            self.before_choice.append((set(self.read), set(self.written)))
            if n.op == "pass":
                self.comment(self.notes.get(n.args[0], Note()))
            self.steps.append(InPass("if", n.value) if n.op == "pass" else Branch("if", self.choice(n)))
        elif event.kind == "else":
            other = self.before_choice.pop()
            self.before_choice.append((self.read, self.written))
            self.read, self.written = other
            self.steps.append(Branch("else"))
        elif event.kind == "end":
            other = self.before_choice.pop()
            self.read, self.written = self.read | other[0], self.written | other[1]
            self.steps.append(InPass("end", n.value) if n.op == "pass" else Branch("end"))
        elif event.source:
            self.move(self.plan.place(n), event.source)
        elif not is_scalar(n) and n.op not in ("input", "buffer", "view") and n not in self.plan.wishes.constants:
            self.compute(n)

    def choice(self, n: Node) -> Field:
        return Field(self.terms.field_for(n.value, "uint32_t"))

    def operand(self, value: Node, dtype: str = "") -> Operand:
        return self.scalars[value] if is_scalar(value) else Tensor(self.plan.place(value), dtype or value.dtype)

    def comment(self, note: Note) -> None:
        for text in (note.within, note.text):
            if text not in self.commented:
                self.commented.add(text)
                self.steps.append(Comment(text))

    def call(self, call: Call, place: Place, sources: Sequence[Node], n: Node | None = None) -> None:
        target, used = _memory(place), {_memory(self.plan.place(source)) for source in sources if not is_scalar(source)}
        synchronises = n is not None and n.op in _SELF_SYNCHRONISING
        if synchronises or target in self.read or self.written & {target, *used}:
            self.steps += [] if synchronises else [Barrier()]
            self.read, self.written = set(), set()
        self.comment(self.notes.get(n, Note()) if n else Note())
        if n is None or n.op != "fold":  # which ends with a barrier too
            self.read |= used
            self.written.add(target)
        self.steps.append(call)

    def halves(self, value: Node) -> Count:
        """How many 16-bit lanes the value fills. And, Or and Not work on those."""
        count = self.count_of(value)
        if value.dtype == "mask":
            return Count(count, padded=True, over=16 if self.soc.has("Select.per_element") else 4)
        width = width_of(value.dtype)
        return Count(count, over=2) if width == 1 else Count(count, times=width // 2)

    def move(self, target: Place, value: Node) -> None:
        if self.plan.place(value) != target:
            source = self.operand(value, "uint16")
            self.cycles += 1
            self.call(Call("Or", (Tensor(target, "uint16"), source, source, self.halves(value))), target, [value])

    def compute(self, n: Node) -> None:
        origin = n.value if n.op == "axpy" else n
        count, operands = Count(self.count_of(origin)), tuple(map(self.operand, (n, *n.args)))
        if n.op in ("bitand", "bitor", "invert"):
            call = Call(CALLS[n.op][0], (*(self.operand(v, "uint16") for v in (n, *n.args)), self.halves(n)))
        elif n.op == "axpy":
            call = Call("Axpy", (*operands[1:], count))
        elif n.op == "convert":
            call = Call("Cast", (*operands, self.round_mode(n), count))
        elif n.op in ("widen", "narrow", "call"):
            call = Call(n.value[0] if n.op == "call" else "Convert", (*operands, count))
        elif n.op == "polynomial":
            call = Call("Polynomial", (*operands, count, Coefficients(n.value)))
        elif n.op == "fold":  # the templates of rows have a function for this and the next two
            spare: Slot = self.plan.spares[n]
            call = Call("Fold", (*operands, Tensor(spare, "float32")), n.value[0])
        elif n.op in ("words", "gcd"):
            if n.op == "words" and not self.soc.has("GatherMask", "int32"):
                raise Unsupported("GatherMask")
            call = Call(n.value or "Gcd", (*operands, count))
        elif n.op in ("spread", "position"):
            call = Call(n.value, operands)
        else:
            call = self.vector_call(n, operands, count)
        widths = [width_of(v.dtype) for v in (n, *n.args) if v.dtype != ANY_FLOAT and not is_scalar(v)]
        steps = 2 * len(n.value) - 2 if n.op == "polynomial" else _CYCLES.get(n.op, 1)
        self.cycles += steps * max(widths) / 4 * (count.of == "count" or n.op == "fold")
        self.call(call, self.plan.place(n), n.args, origin)

    def vector_call(self, n: Node, operands: tuple[Operand, ...], count: Count) -> Call:
        name, whole = CALLS[n.op][is_scalar(n.args[-1])], self.soc.has("Select.per_element")
        if not self.soc.has(name, n.args[-1].dtype):
            raise Unsupported(f"{name or CALLS[n.op][1]} for {DTYPES[n.args[-1].dtype].short}")
        padded = Count(count.of, padded=True)
        if n.op == "compare":
            return Call(name if whole else "CompareByRepeat", (*operands, Option("CMPMODE", n.value.upper()), padded))
        if n.op == "select" and whole:
            mode = f"VSEL_TENSOR_{'SCALAR' if is_scalar(n.args[2]) else 'TENSOR'}_MODE"
            return Call(name, (*operands, Option("SELMODE", mode), count))
        return Call("SelectByRepeat", (*operands, padded)) if n.op == "select" else Call(name, (*operands, count))

    def round_mode(self, n: Node) -> Option:
        source = n.args[0].dtype
        modes = _MODES.get(n.value, (n.value.upper(),))
        if source.startswith("int") and n.dtype == "float32" and n.value == "rint":
            modes = modes[::-1]  # 950 has only RINT here, so prefer what most SoCs share
        found = next((mode for mode in modes if self.soc.has(f"Cast.{source}.{n.dtype}", f"CAST_{mode}")), None)
        if found is None:
            raise Unsupported(_("Cast from {0} to {1}", DTYPES[source].short, DTYPES[n.dtype].short))
        return Option("RoundMode", f"CAST_{found}")
