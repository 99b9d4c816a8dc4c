"""Terms of attributes alone. Tiling computes them once, in double, and hands them to the kernel as fields."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from opgen.cxx.naming import camel_case, pascal_case, unused
from opgen.cxx.tokens import literal
from opgen.formula import language
from opgen.formula.graph import Node, walk
from opgen.targets.dtypes import DTYPES

_STD = """sqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc floor
    ceil trunc isnan isinf isfinite abs signbit"""
_ANY_TYPE = {
    **{op: f"({{0}} {language.SYMBOLS[op]} {{1}})" for op in (*language.COMPARISONS, "add", "sub", "mul", "div")},
    **{op: f"std::{op}({{0}})" for op in _STD.split()},
    **{op: f"std::{op}({{0}}, {{1}})" for op in ("atan2", "hypot")},
    "and": "({0} && {1})",
    "or": "({0} || {1})",
    "not": "!{0}",
    "neg": "(-{0})",
    **dict.fromkeys(("choose", "where"), "({0} ? {1} : {2})"),  # x ** 0 can leave a `where` with no tensor in it
}
_FLOAT = {
    "round": "std::nearbyint({0})",
    "pow": "std::pow({0}, {1})",
    "fmod": "std::fmod({0}, {1})",
    "mod": "(std::fmod({0}, {1}) * {1} < 0 ? std::fmod({0}, {1}) + {1} : std::fmod({0}, {1}))",
    "floordiv": "(std::round(({0} - std::fmod({0}, {1})) / {1}) - (std::fmod({0}, {1}) * {1} < 0))",
    "min": "(std::isnan({0}) || {0} < {1} ? {0} : {1})",
    "max": "(std::isnan({0}) || {0} > {1} ? {0} : {1})",
}
_INTEGER = {
    "bitand": "({0} & {1})",
    "bitor": "({0} | {1})",
    "invert": "(~{0})",
    "min": "std::min<int64_t>({0}, {1})",
    "max": "std::max<int64_t>({0}, {1})",
    "sign": "(({0} > 0) - ({0} < 0))",
    "pow": "static_cast<int64_t>(std::pow({0}, {1}))",
    "fmod": "({1} == 0 ? 0 : {0} % {1})",
    "mod": "({1} == 0 ? 0 : ({0} % {1} + {1}) % {1})",
    "floordiv": "({1} == 0 ? 0 : ({0} - ({0} % {1} + {1}) % {1}) / {1})",
    "shl": "({1} < 0 || {1} > 63 ? 0 : static_cast<int64_t>(static_cast<uint64_t>({0}) << {1}))",
    "shr": "(static_cast<int64_t>({0}) >> ({1} < 0 || {1} > 63 ? 63 : {1}))",
}
_LONGEST_INLINE = 48


def spellings(n: Node) -> dict[str, str]:
    return _ANY_TYPE | (_FLOAT if n.dtype == "float" else _INTEGER)


def computes(n: Node) -> bool:
    """Whether the host has a spelling for it. If not, the library's definition is used there too."""
    return n.op in spellings(n) or n.op == "cast"


@dataclass(frozen=True)
class Scalar:
    name: str
    type: str
    value: str


@dataclass
class HostTerms:
    """One operator's terms, shared by all its kernel variants."""

    taken: set[str]  # the names of other tiling fields
    lists: frozenset[str] = frozenset()  # the dynamic inputs
    locals: list[Scalar] = field(default_factory=list)
    fields: list[Scalar] = field(default_factory=list)
    held: dict[Scalar, Node] = field(default_factory=dict)  # the term in each field
    attrs_read: set[str] = field(default_factory=set)
    _text: dict[Node, str] = field(default_factory=dict)

    def field_for(self, term: Node, cpp_type: str) -> str:
        """The name of the tiling field that holds this term."""
        value = self.expression(term)
        found = next((f for f in self.fields if (f.type, f.value) == (cpp_type, value)), None)
        if found is None:
            found = Scalar(unused(self._name(term), self.taken), cpp_type, value)
            self.fields.append(found)
            self.held[found] = term
        return found.name

    def _name(self, term: Node) -> str:
        while term.op == "cast" or (term.op in ("min", "max") and term.args[1].op == "const"):
            term = term.args[0]
        if term.op == "reduced_count":
            return "reducedCount"
        if term.op == "measure":
            return str(term.value)
        if term.op == "size":
            return f"{camel_case(term.value)}Length"
        if term.op == "absent":
            return f"no{pascal_case(term.value)}"
        if term.op == "not" and term.args[0].op == "absent":
            return f"has{pascal_case(term.args[0].value)}"
        return camel_case(term.value) if term.op == "attr" else "choice" if term.dtype == "bool" else "term"

    def expression(self, term: Node) -> str:
        for n in walk([term], skip=self._text):
            text = self.spell(n, [self._text[arg] for arg in n.args])
            if len(text) > _LONGEST_INLINE and n.args:
                kind = {"float": "double", "bool": "bool"}.get(n.dtype, "int64_t")
                self.locals.append(Scalar(f"step{len(self.locals)}", kind, text))
                text = self.locals[-1].name
            self._text[n] = text
        return self._text[term]

    def spell(self, n: Node, args: list[str]) -> str:
        match n.op:
            case "const":
                text = literal(n.value, "double")
                return f"({text})" if text.startswith("-") else text
            case "attr":
                self.attrs_read.add(n.value)
                return f"call.{camel_case(n.value)}Attr"
            case "absent":
                return f"(!call.has{pascal_case(n.value)})"
            case "not" if n.args[0].op == "absent":
                return f"call.has{pascal_case(n.args[0].value)}"
            case "size":
                return f"SizeOf(call.{camel_case(n.value)}Shape{'s[0]' * (n.value in self.lists)})"
            case "reduced_count":
                return "reducedCount"
            case "measure":
                return f"work.{n.value}"
            case "cast":
                return _cast(n, args[0])
        text = spellings(n)[n.op].format(*args)
        return f"static_cast<{DTYPES[n.dtype].cpp}>({text})" if n.dtype in DTYPES and DTYPES[n.dtype].is_int else text


def _cast(n: Node, value: str) -> str:
    if n.dtype == "float":
        if n.value in ("float16", "bfloat16"):
            bits, least = (11, -13) if n.value == "float16" else (8, -125)
            step = f"std::ldexp(1.0, std::max(std::ilogb({value}), {least - 1}) - {bits - 1})"
            return f"(std::isfinite({value}) ? std::nearbyint({value} / {step}) * {step} : {value})"
        return f"static_cast<double>({f'static_cast<float>({value})' if n.value else value})"
    dtype = DTYPES["int64" if n.dtype == "int" else n.dtype]
    if n.args[0].dtype == "float":
        low, high = float(dtype.limits[0]), math.nextafter(dtype.limits[1] + 1, 0)
        value = f"std::isnan({value}) ? 0.0 : std::min(std::max({value}, {low!r}), {high!r})"
    return f"static_cast<{dtype.cpp}>({value})"
