"""Host nodes as C++ that calls the functions of op_host/staged/rules.j2."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping

from opgen.cxx import tokens
from opgen.cxx.naming import camel_case, pascal_case, unused
from opgen.formula.graph import Node, walk
from opgen.formula.views.rules import END
from opgen.formula.views.shaping import EACH, is_call
from opgen.lowering.host import HostTerms
from opgen.spec.model import Spec

_TYPES = {"view": "View", "views": "Views", "list": "Ints", "float": "double", "bool": "bool"}
_SUFFIXES = {"view": "View", "views": "Views", "list": "List", "bool": ""}
_ON_SIZES = {"add": "Plus", "sub": "Minus", "mul": "Times", "floordiv": "FloorDiv", "mod": "FloorMod"}
_LONGEST_INLINE = 64
_DEFINED = re.compile(r"^(?!//|template)(?:struct |using |constexpr \w+ |.*?[ &*])(\w+)(?:\(| =| \{)", re.MULTILINE)


def only_used(library: str, user: str) -> str:
    """The paragraphs of a C++ library that `user` needs. Each defines one name, and needs only those above it."""
    kept: list[str] = []
    for paragraph in reversed(library.strip().split("\n\n")):
        name = _DEFINED.search(paragraph)
        if name is None or re.search(rf"\b{name[1]}\b", re.sub(r'//.*|"[^"\n]*"', "", user)):
            kept.append(paragraph)
            user += f"\n{paragraph}"
    return "\n\n".join(reversed(kept)) + "\n"


def _unconditional(roots: list[Node]) -> set[Node]:
    """What is evaluated whichever way the choices go."""
    needs: dict[Node, set[Node]] = {}
    for n in walk(roots):
        args = [needs[arg] for arg in (n.args[:1] if n.op in ("and", "or") else n.args)]
        needs[n] = {n}.union(*([args[0], args[1] & args[2]] if n.op == "choose" else args))
    return set[Node]().union(*(needs[root] for root in roots))


def _usual_name(n: Node) -> str:
    """For a value that the formula does not name."""
    if n.op == "eq" and n.args[1].dtype == "string" and re.fullmatch(r"[A-Za-z]\w*", str(n.args[1].value), re.ASCII):
        return f"is{pascal_case(n.args[1].value)}"
    source = n
    while source.op == "rule" and source.dtype == "view" and source.args[0].dtype == "view":
        source = source.args[0]
    if source.op in ("given", "named", "kept"):
        return camel_case(source.value) + (pascal_case(n.value) if n is not source else "")
    lists = {"sizes_of": "shape", "chain": "sizes", "pad_widths": "widths", "together": "common", "even_cuts": "cuts"}
    return lists.get(n.value, camel_case(n.value)) if n.op == "rule" else "holds" if n.dtype == "bool" else "chosen"


class RuleWriter:
    """One function's statements. A value that only some calls need is a lambda, as the others may not have it."""

    def __init__(self, spec: Spec, roots: list[tuple[Node, bool]], names: Mapping[Node, str], terms: HostTerms) -> None:
        """Each root says whether every call needs it."""
        self.spec, self.names, self.terms = spec, names, terms
        self.lines: list[str] = []
        graph = walk(root for root, _always in roots)
        self._uses = Counter([*(root for root, _always in roots), *(arg for n in graph for arg in n.args)])
        self._always = _unconditional([root for root, always in roots if always])
        self._always |= {n for n in graph if n.op == "given" and spec.input(n.value).kind != "optional"}
        self._texts: dict[Node, str] = {}
        self._taken = {"call", "work", "item", "refusal"}
        self._from_sizes: set[Node] = set()  # and so perhaps unknown
        self._by_item = {EACH}

    def text(self, root: Node, bare: bool = True) -> str:
        for n in walk([root], skip=self._texts):
            is_sized = is_call(n, "sizes_of") or (not is_call(n, "length") and self._from_sizes & set(n.args))
            self._from_sizes |= {n} if is_sized and n.dtype in ("list", "int") else set()
            self._by_item |= {n} if self._by_item & set(n.args) else set()
            self._texts[n] = self._named(n, self._spell(n, [self._texts[arg] for arg in n.args]))
        return tokens.unwrap(self._texts[root]) if bare else self._texts[root]

    def _named(self, n: Node, text: str) -> str:
        is_shared = self._uses[n] > 1 and (n.op == "given" or len(text) > (40 if n.op == "list" else 20))
        if n in self._by_item or n.op in ("const", "attr", "kept", "absent") or n.dtype == "views" and n.op == "list":
            return text
        if not (is_shared or len(text) > _LONGEST_INLINE or (n in self.names and n.args)):
            return text
        usual = self.names.get(n) or _usual_name(n)
        name = unused(usual + _SUFFIXES.get(n.dtype, "Value"), self._taken)
        if n not in self._always:
            self.lines.append(f"const auto {name} = [&] {{ return {_typed(n, tokens.unwrap(text))}; }};")
            return f"{name}()"
        self.lines.append(f"const {_TYPES.get(n.dtype, 'int64_t')} {name} = {tokens.unwrap(text)};")
        return name

    def _spell(self, n: Node, args: list[str]) -> str:
        plain = ", ".join(map(tokens.unwrap, args))
        match n.op:
            case "const" if abs(n.value) == END if n.dtype == "int" else False:
                return "END" if n.value > 0 else "-END"
            case "rule":
                return f"{pascal_case(n.value)}({plain})"
            case "list":
                return f"{{{plain}}}"
            case "each":
                return "item"
            case "kept":
                return f"{n.value}Room"
            case "given":
                return self._given(n)
            case "size":
                return f"Known(Product(SizesOf(Given(call.{camel_case(n.value)}Shape))))"
            case "named":
                return self._list(n.value)
            case "choose" if n.dtype == "list":
                args = [args[0], *map(_typed, n.args[1:], args[1:])]
        if n.dtype == "int" and n.op in _ON_SIZES and (n in self._from_sizes or n.op in ("floordiv", "mod")):
            return f"{_ON_SIZES[n.op]}({plain})"
        is_choice = n.op == "choose"
        known = (
            f"Known({text})" if arg in self._from_sizes and not is_choice else text
            for arg, text in zip(n.args, args, strict=True)
        )
        return self.terms.spell(n, list(known))

    def _given(self, n: Node) -> str:
        name = camel_case(n.value)
        if n.dtype == "views":
            return f"GivenList(call.{name}Shapes)"
        if self.spec.input(n.value).kind == "optional":
            return f"GivenIf(call.has{pascal_case(n.value)}, call.{name}Shape)"
        return f"Given(call.{name}Shape)"

    def _list(self, name: str) -> str:
        attr = next((attr for attr in self.spec.attrs if attr.name == name), None)
        if attr is None:
            return f"ValuesOf(call.{camel_case(name)}Values, call.{camel_case(name)}Unknown)"
        self.terms.attrs_read.add(name)
        return f"call.{camel_case(name)}Attr" if attr.type == "list_int" else f"Ints{{call.{camel_case(name)}Attr}}"


def _typed(n: Node, text: str) -> str:
    return _TYPES[n.dtype] + text if text.startswith("{") else text
