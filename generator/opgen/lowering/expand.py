"""Replaces each library function by its definition, in the variant that the outputs' precision calls for."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field, replace
from enum import IntEnum

from opgen.cxx.naming import pascal_case, unused
from opgen.formula import language, numbers, typed
from opgen.formula.graph import Level, Node, Note, Notes, annotate, node, rewrite, walk
from opgen.formula.promotion import cast, const, make
from opgen.lowering import host, library
from opgen.lowering.machine import machine_type
from opgen.targets.dtypes import DTYPES
from opgen.targets.socs import Soc


class Precision(IntEnum):
    HALVES = -1  # FP16, from fp16 arguments
    FP16 = 0
    ROUGH = 1
    FINE = 2


_FLOAT_SUFFIXES = ("_halves", "_fp16", "_rough", "")  # from each Precision on
_SHORTEST_FUNCTION = 5  # operations
_MAX_ROUGH_FACTORS = 4  # their errors add up, and must stay below half an fp16 step


def demands(roots: list[Node]) -> dict[Node, Precision]:
    """How well each value must be known. Only selections and products pass a loose demand on to their arguments."""
    demand = dict.fromkeys(roots, Precision.FINE)
    factors = dict.fromkeys(roots, 1)
    for n in reversed(walk(roots)):
        passed, count = Precision.FINE, factors[n]
        if n.op == "cast" and n in roots and n.value in ("float16", "bfloat16"):
            passed = Precision.FP16 if n.value == "float16" else Precision.ROUGH
        elif n.op in ("where", "choose", "neg", "abs", "min", "max"):
            passed = demand[n]
        elif n.op in ("mul", "div"):
            count *= sum(arg.level > Level.HOST for arg in n.args)
            passed = max(demand[n], Precision.ROUGH) if count <= _MAX_ROUGH_FACTORS else Precision.FINE
        for arg in Counter(n.args):
            demand[arg] = max(demand.get(arg, Precision.FP16), passed)
            factors[arg] = max(factors.get(arg, 1), count)
    return demand


@dataclass(frozen=True)
class Function:
    """A library function that stays a function in the kernel."""

    name: str
    meaning: str
    rough: bool
    parameters: tuple[Node, ...]
    body: Node
    notes: Notes = field(compare=False)

    @property
    def side(self) -> int:
        """The result's: opposite a lone argument. One in full precision may go to an output's tile, which is on 0."""
        return int(self.rough and len(self.parameters) == 1)


Functions = dict[Node, Function]  # an operator's, by body


def expand(
    roots: list[Node], soc: Soc, notes: Notes, functions: Functions | None, halves: Container[str]
) -> list[Node]:
    """With `functions`, those of some length are called, and go there. `halves` are the fp16 tensors."""
    demand, expander = demands(roots), _Expander(soc, notes)

    def rule(old: Node, args: list[Node]) -> Node:
        new = old.with_args(args)
        on_halves = demand[old] == Precision.FP16 and all(_is_half(arg, halves) for arg in args)
        expander.precision = precision = Precision.HALVES if on_halves else demand[old]
        expander.label = Note(notes.get(old, Note()).text)
        called = functions is not None and _called(new, soc, precision, functions)
        return called or expander.lower(new)

    return rewrite(roots, rule, notes)


def _is_half(n: Node, halves: Container[str]) -> bool:
    if n.op == "const" and n.dtype == "float":
        return bool(n.value == numbers.convert(n.value, "float", "float16"))
    return n.op in ("input", "single") and n.value in halves


def _called(n: Node, soc: Soc, precision: Precision, functions: Functions) -> Node | None:
    definition = library.function(n.op)
    plain = all(arg.dtype == "float" and (arg.level == Level.TENSOR or arg.op == "const") for arg in n.args)
    if definition is None or not plain or n.dtype != "float" or n.level != Level.TENSOR:
        return None
    if n.op == "pow" and _Expander(soc, {}).power(*n.args):
        return None
    parameters: dict[Node, Node] = {}
    for name, arg in zip(definition.parameters, n.args, strict=True):
        if arg.op != "const":
            parameters.setdefault(arg, node("buffer", (), "float", name))
    args = [parameters.get(arg, arg) for arg in n.args]

    def expanded(precision: Precision) -> tuple[Node, Notes]:
        expander = _Expander(soc, {}, precision)
        return expander.inline(n.op, args, prefix="") or n, expander.notes

    body, notes = expanded(precision)
    given = {name: str(arg.value) for name, arg in zip(definition.parameters, args, strict=True) if arg.op != "const"}
    notes = {step: replace(note, text=_renamed(note.text, given)) for step, note in notes.items()}
    if sum(bool(step.args) for step in walk([body])) < _SHORTEST_FUNCTION:
        return None
    if body not in functions:
        rough = precision < Precision.FINE and body is not expanded(Precision.FINE)[0]
        form = "Fp16" if precision <= Precision.FP16 and body is not expanded(Precision.ROUGH)[0] else "Rough" * rough
        name = unused(f"Compute{pascal_case(n.op)}{form}", {other.name for other in functions.values()})
        meaning = library.meaning(n.op, [str(arg.value) for arg in args])
        functions[body] = Function(name, meaning, rough, tuple(parameters.values()), body, notes)
    return node("call", parameters, "float", (functions[body].name, functions[body].side))


def _renamed(text: str, names: dict[str, str]) -> str:
    """Two parameters that get one tensor are one parameter in the kernel, and so in its comments."""
    return re.sub(r"\b[a-z]\w*\b(?![(:])", lambda word: names.get(word[0], word[0]), text)


class _Expander:
    def __init__(self, soc: Soc, notes: Notes, precision: Precision = Precision.FINE) -> None:
        self.soc = soc
        self.notes = notes
        self.precision = precision
        self.label = Note()
        self.depth = 0
        self.small = False  # inside a function of 8- or 16-bit integers

    def lower(self, n: Node) -> Node:
        """The arguments are already lowered."""
        if not n.args or (n.level <= Level.HOST and host.computes(n)):
            return n
        if n.op == "pow" and (power := self.power(*n.args)):
            return power
        if n.op == "div" and n.args[1].op == "const" and self.may_multiply(n.args[1].value):
            return make("mul", [n.args[0], const(1 / n.args[1].value)], "float")
        if n.op == "cast" and {n.dtype, n.args[0].dtype} == {"float", "uint64"}:
            return cast(self.inline(f"to_{n.dtype}", list(n.args)) or n, n.dtype, n.value)
        if n.op in ("shl", "shr"):
            return self.shift(n)
        return self.inline(n.op, list(n.args)) or n

    def may_multiply(self, divisor: float) -> bool:
        """By the reciprocal: when that is exact, or its second rounding cannot show in the output."""
        return 1e-30 < abs(divisor) < 1e30 and (abs(math.frexp(divisor)[0]) == 0.5 or self.precision < Precision.FINE)

    def call(self, op: str, *args: Node) -> Node:
        """An operation inside a library function."""
        match op:
            case "ln":
                return make("log", [args[0]], "float")
            case "bits" | "from_bits":
                return node("bits", args, "int32" if op == "bits" else "float")
            case "nearest":
                return make("round", [args[0]], "float", "small")
            case "like":
                return cast(args[0], args[1].dtype)
            case "poly":
                level = "fine" if self.precision == Precision.FINE else "rough"
                coefficients = tuple(library.coefficients()[f"{args[0].value}.{level}"])
                if args[1].level == Level.TENSOR and len(coefficients) > 3:
                    return node("polynomial", [args[1]], "float", coefficients)
                result, *rest = map(const, coefficients)
                for coefficient in rest:
                    result = typed.apply("add", typed.apply("mul", args[1], result), coefficient)
                return result
        if op not in language.FUNCTIONS and op not in language.SYMBOLS and (body := self.inline(op, list(args))):
            return body
        return self.lower(typed.apply(op, *args))

    def inline(self, op: str, args: list[Node], prefix: str | None = None) -> Node | None:
        dtype = args[0].dtype
        narrow = dtype in DTYPES and DTYPES[dtype].is_int and DTYPES[dtype].size < 4
        wide = "int32" if narrow else "int64" if dtype in ("uint32", "uint64") else dtype  # which it computes in
        suffixes: tuple[str, ...] = _FLOAT_SUFFIXES[self.precision - Precision.HALVES :]
        if dtype == "uint64":
            suffixes = ("_uint64",)
        elif dtype != "float":
            suffixes = ("_int64" if wide == "int64" else "_small" if narrow or self.small else "_int", "_int", "")
        function = next((found for suffix in suffixes if (found := library.function(op + suffix))), None)
        if function is None or (op == "abs" and dtype == "float"):
            return None
        outer = self.precision, self.label, self.small
        for arg in args:
            annotate(self.notes, arg, self.label)
        self.precision = max(self.precision, Precision.ROUGH)
        self.small = self.small or (narrow and op not in ("shl", "shr"))
        names = dict(zip(function.parameters, (cast(a, wide) if wide != dtype else a for a in args), strict=True))
        caller = self.label
        for statement in function.statements:
            # A helper of one line is part of its caller's line.
            if len(function.statements) > 1 or not self.depth:
                text = f"{op}: {statement.text.removeprefix('result = ')}" if prefix is None else statement.text
                self.label = Note(text, within=caller.within or ("" if self.depth else caller.text))
            self.depth += 1
            result = names[statement.name] = typed.type_expression(statement.value, names, self.call)
            self.depth -= 1
            annotate(self.notes, result, replace(self.label, name=statement.name.removesuffix("result")))
        self.precision, self.label, self.small = outer
        return cast(result, dtype) if wide != dtype and result.dtype == wide else result

    def power(self, base: Node, exponent: Node) -> Node | None:
        n = exponent.value if exponent.op == "const" else None
        if base.dtype != "float" and (n is None or n < 0):
            return self.integer_power(base, exponent)
        if n is not None and (base.dtype != "float" or (float(n).is_integer() and abs(n) <= 16)):
            result = const(1.0 if base.dtype == "float" else 1, base.dtype)
            factor = self.call("div", result, base) if n < 0 else base
            for bit in bin(abs(int(n)))[2:]:
                result = self.call("mul", result, result)
                result = self.call("mul", result, factor) if bit == "1" else result
            return result
        if base.op == "const" and 0 < base.value < math.inf and base.value != 1:
            return self.call("exp", self.call("mul", exponent, const(math.log(base.value))))
        return None

    def integer_power(self, x: Node, n: Node) -> Node:
        """Square and multiply, once for each bit that the exponent may have."""
        dtype, wide = x.dtype, machine_type(x.dtype)
        x, n = cast(x, wide), cast(n, wide)
        result, base = const(1, wide), x
        for bit in range(DTYPES[dtype].limits[1].bit_length()):
            result = self.call("pow_step", result, base, n, cast(const(1 << bit), wide))
            base = self.call("mul", base, base)
        return cast(result if dtype[0] == "u" else self.call("pow_finish", result, x, n), dtype)

    def shift(self, n: Node) -> Node:
        x, amount = n.args
        wide = machine_type(n.dtype)
        width = 8 * DTYPES[wide].size
        if n.dtype == "uint64":
            signed = [cast(arg, wide) for arg in n.args]
            return cast(self.call("shl", *signed) if n.op == "shl" else self.call("logical_shift", *signed), n.dtype)
        call = "ShiftLeft" if n.op == "shl" else "ShiftRight"
        if amount.op == "const" and 0 <= amount.value < width and self.soc.has(call, "int32"):
            return n
        if amount.op == "const" and 0 <= amount.value < width - 1:
            factor = const(1 << amount.value, wide)
            return cast(self.call("mul" if n.op == "shl" else "floordiv", cast(x, wide), factor), n.dtype)
        return self.inline(n.op, [x, amount, const(width)]) or n
