"""Lowering's instructions as lines of C++."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, replace

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case
from opgen.i18n import _, translate
from opgen.lowering.program import (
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
    Number,
    Operand,
    Option,
    Place,
    Program,
    Single,
    Slot,
    TakeOutputs,
    Tensor,
    Variable,
)
from opgen.lowering.scratch import Buffer, Scratch
from opgen.targets.dtypes import DTYPES

BARRIER = "PipeBarrier<PIPE_V>();"
TAKE_OUTPUTS = "<outputs>"  # the line that a template replaces with its AllocTensor calls
_WIDTH = 104  # 120, less the deepest indent of a template


def cpp_type(dtype: str) -> str:
    return "uint8_t" if dtype == "mask" else DTYPES[dtype].cpp


def _renamed(program: Program, buffers: dict[Slot, Buffer]) -> tuple[Program, dict[Slot, Buffer]]:
    """A temporary takes the name of a buffer that is one too, unless the stage has another use for that."""
    own = {s: b for s, b in buffers.items() if s.temporary and b.is_temporary and b.offset is None}
    new = {slot: replace(slot, name=buffer.name) for slot, buffer in own.items()}
    others = {o.place.name for o in program.operands if isinstance(o, Tensor) and o.place not in new}
    others |= {step.variable.name for step in program.instructions if isinstance(step, Let)}
    names = {slot.name for slot in new.values()}
    if others & names or len(names) < len(new):
        return program, buffers

    def tensor(o: Operand) -> Operand:
        return replace(o, place=new.get(o.place, o.place)) if isinstance(o, Tensor) and isinstance(o.place, Slot) else o

    steps = (
        replace(s, operands=tuple(map(tensor, s.operands))) if isinstance(s, Call) else s for s in program.instructions
    )
    return replace(program, instructions=tuple(steps)), {
        new.get(slot, slot): buffer for slot, buffer in buffers.items()
    }


def operand(value: Operand, dependent: Container[str] = ()) -> str:
    """`dependent` names the tiles whose type is a template parameter."""
    match value:
        case Tensor(place, dtype) if dtype == place.dtype:
            return place.name
        case Tensor(place, "uint16"):
            return f"Bits({place.name})"
        case Tensor(place, dtype):
            keyword = "template " * (place.name in dependent)
            return f"{place.name}.{keyword}ReinterpretCast<{cpp_type(dtype)}>()"
        case Number(number, dtype):
            text = tokens.literal(number)
            return text if dtype in ("float32", "int32") else f"static_cast<{cpp_type(dtype)}>({text})"
        case Field(name):
            return f"tiling_->{name}"
        case Variable(name):
            return name
        case Single(name, "bfloat16", _):
            return f"ToFloat({camel_case(name)}Value_)"
        case Single(name, _, dtype):
            return f"static_cast<{cpp_type(dtype)}>({camel_case(name)}Value_)"
        case Converted(inner, dtype):
            return f"static_cast<{cpp_type(dtype)}>({operand(inner)})"
        case Arithmetic(operator, left, right):
            return f"{operand(left)} {operator} {operand(right)}"
        case Count(of, True, _, over):
            return f"{of}Padded" + f" / {over}" * (over > 1)
        case Count(of, False, times, over):
            return f"({of} + {over - 1}) / {over}" if over > 1 else of + f" * {times}" * (times > 1)
        case Option(enum, name):
            return f"{enum}::{name}"
    assert isinstance(value, Coefficients)
    return tokens.literal(value.values)


@dataclass(frozen=True)
class Printer:
    scratch: Scratch
    results: Container[str]  # given tensors that have buffers of their own
    dependent: Container[str]
    kinds: Collection[str]  # of the kernel's folds. A lone one needs no template argument
    lang: str

    def lines(self, program: Program) -> tuple[str, ...]:
        program, buffers = _renamed(program, self.scratch.of(program))
        tensors = [o.place for o in program.operands if isinstance(o, Tensor)]
        late = [slot for slot in buffers if slot.stands_for and slot.stands_for.name.endswith("Result")]
        declared = (place for place in dict.fromkeys(tensors) if isinstance(place, Slot) or place.name in self.results)
        used = [place for place in declared if place not in late]
        lines = [
            self._declaration(place, buffers[place], used[: used.index(place)])
            if isinstance(place, Slot)
            else f"auto {place.name} = {place.name}Buf_.Get<float>();"
            for place in used
        ]
        homes = [place.home if isinstance(place, Slot) else place for place in used]
        for i, home in enumerate(homes):
            if homes[:i].count(home) == 1:
                turns = _("takes turns with {0} in one buffer", used[homes.index(home)].name)
                lines[i] += f" // {translate(turns, self.lang)}"
        padded = dict.fromkeys(o.of for o in program.operands if isinstance(o, Count) and o.padded)
        why = translate("Compare works in whole repeats", self.lang)
        lines += [f"const uint32_t {of}Padded = ({of} + 127) / 128 * 128; // {why}" for of in padded]
        steps, depth = list(program.instructions), 0
        taking = [TAKE_OUTPUTS, *(self._declaration(slot, buffers[slot]) for slot in late)]
        if not any(isinstance(step, InPass) for step in steps):
            lines, taking = taking + lines, []
        for step in steps:
            depth -= isinstance(step, Branch | InPass) and step.part != "if"
            own = taking if isinstance(step, TakeOutputs) else self._statement(step)
            lines += ["    " * depth + line for line in own]
            depth += isinstance(step, Branch | InPass) and step.part != "end"
        return tuple(lines)

    def _declaration(self, slot: Slot, buffer: Buffer, before: Sequence[Place] = ()) -> str:
        if slot.stands_for:
            return f"LocalTensor<float> {slot.name} = InFloat({slot.stands_for.name}, {buffer.name}Buf_);"
        sharing = (p for p in before if isinstance(p, Slot) and (p.home, p.dtype) == (slot.home, slot.dtype))
        if first := next((other for other in sharing if not other.stands_for), None):
            return f"auto {slot.name} = {first.name};"
        if buffer.offset is not None:
            where = f"tileLength_, {buffer.offset} * tileLength_"
            return f"auto {slot.name} = moreBuf_.GetWithOffset<{cpp_type(slot.dtype)}>({where});"
        return f"auto {slot.name} = {buffer.name}Buf_.Get<{cpp_type(slot.dtype)}>();"

    def _statement(self, step: Instruction) -> list[str]:
        match step:
            case Call(name, operands, kind):
                arguments = ", ".join(operand(o, self.dependent) for o in operands)
                return [f"{name}{f'<{kind}>' if kind and len(self.kinds) > 1 else ''}({arguments});"]
            case Barrier():
                return [BARRIER]
            case Comment(text):
                return [f"// {textwrap.shorten(tokens.comment(text), _WIDTH - 3, placeholder=' ...')}"]
            case Let(variable, dtype, value):
                return [f"const {cpp_type(dtype)} {variable.name} = {operand(value)};"]
            case Branch("if", Field() as test):
                return [f"if ({operand(test)}) {{"]
            case Branch("else"):
                return ["} else {"]
            case InPass("if", number):
                return [f"if (pass == ALL_PASSES || pass == {number}) {{"]
            case InPass("end", number):
                return ["}", f"if (pass == {number}) {{", "    return;", "}"]
        return ["}"]
