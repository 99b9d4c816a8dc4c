"""What g++ accepts and the device compiler does not, read from the compilers' own output."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu.diagnostics import is_users, user_warnings
from opgen.cpu.findings import Finding, finding
from opgen.i18n import _

_PLACE = re.compile(r"\[([^][]+?):(\d+):\d+(?: discrim \d+)?\] ")
_DECLARATION = re.compile(r"^\s*((?:[\w:]+ )+?)([\w.]+);$")
_CONVERSION = re.compile(r"([\w.]+) = \(([\w ]+)\) ([\w.]+)")
_CALL = re.compile(r"(?:^|= )([\w:<>, *&~]+?) \(")
_IMPLICIT = re.compile(r"conversion (from|to) .*'float'")
_CAST = re.compile(r"static_cast|\(\s*[\w: ]+\s*\)\s*[\w(]|\b(float|u?int\d+_t|size_t|[A-Z]\w?|DTYPE_\w+)\s*\(")
_LIBRARY = re.compile(
    r"(?:std::)?(?:(?:exp|exp2|expm1|log|log2|log10|log1p|pow|a?sinh?|a?cosh?|a?tanh?|atan2|erfc?|floor|ceil|round|fmod)f?"
    r"|malloc|calloc|free|rand)(?:<.*>)?|operator new.*|std::(?:vector|map|set|__cxx11::basic_string)<.*"
)


def _kind(type_name: str, aliases: dict[str, str]) -> str:
    name = type_name.replace("const ", "").replace("static ", "").strip()
    for _step in range(8):
        name = aliases.get(name, name)
    name = name.removeprefix("std::")
    if name in ("float", "double"):
        return name
    return "unsigned" if re.fullmatch(r"uint\d+_t|size_t|(?:long |short )*unsigned(?: \w+)*", name) else ""


def from_gimple(dump: str, sources: str) -> Iterator[Finding]:
    """`dump` is g++'s SSA form with lines. It names types as they were written, so `sources` resolves the aliases."""
    aliases = dict(re.findall(r"using\s+(\w+)\s*=\s*([\w: ]+?)\s*;", sources))
    aliases |= {new: old for old, new in re.findall(r"typedef\s+([\w: ]+?)\s+(\w+)\s*;", sources)}
    calls: dict[str, dict[str, tuple[str, int]]] = {}
    for function in dump.split("\n;; Function ")[1:]:
        if not any(map(is_users, {place[0] for place in _PLACE.findall(function)})):
            continue
        name = function.partition(" (")[0]
        head, _, body = function.partition("\n{\n")
        parameters = head.strip().rpartition("\n")[2].partition(" (")[2].rstrip(")").split(", ")
        declared = (
            _DECLARATION.match(line) for line in (*(f"{p};" for p in parameters), *body.partition("<bb")[0].split("\n"))
        )
        kinds = {match[2]: _kind(match[1], aliases) for match in declared if match}
        own = calls.setdefault(name, {}) if name not in calls else calls[name]
        overloaded = bool(own) or dump.count(f"\n;; Function {name} (") > 1

        def kind(variable: str, kinds: dict[str, str] = kinds) -> str:
            return kinds.get(variable) or kinds.get(variable.rpartition("_")[0], "")

        for line in body.split("\n"):
            place = _PLACE.search(line)
            if place is None or not is_users(place[1]):
                continue
            file, number, statement = place[1], int(place[2]), _PLACE.sub("", line).strip()
            call, conversion = _CALL.search(statement), _CONVERSION.match(statement)
            if conversion and {kind(conversion[3]), _kind(conversion[2], aliases)} == {"float", "unsigned"}:
                yield finding("unsigned-float", file=file, line=number)
            elif "OBJ_TYPE_REF" in statement:
                yield finding("virtual", file=file, line=number)
            elif call and not conversion and _LIBRARY.fullmatch(call[1]) and not _defined_by_user(call[1], dump):
                yield finding("host-function", call[1].partition("<")[0], file=file, line=number)
            elif not call or conversion:
                computed = conversion or re.search(r" [-+*/<>] | [<>=!]= ", statement)
                if computed and any(kind(word) == "double" for word in re.findall(r"[\w.]+", statement)):
                    yield finding("double", file=file, line=number)
            if call and not overloaded:
                own[call[1]] = (file, number)
    for name, callees in calls.items():
        reached, todo = set[str](), list(callees)
        while todo:
            callee = todo.pop()
            if callee not in reached:
                reached.add(callee)
                todo += calls.get(callee, ())
        if name in reached:
            file, number = callees.get(name) or next(iter(callees.values()))
            yield finding("recursion", name, file=file, line=number)
            return


def without_implicit_casts(found: list[Finding], warnings: str, root: Path) -> list[Finding]:
    """Only a written cast is refused: shipped kernels divide a float by a uint32_t (ops-nn, add_layer_norm_grad)."""
    implicit = {(file, line) for file, line, text in user_warnings(warnings) if _IMPLICIT.search(text)}

    def is_written(one: Finding) -> bool:
        lines = read_source(root / one.file).split("\n") if (root / one.file).is_file() else []
        statement = "".join(lines[one.line - 1 : one.line])
        return (one.file, one.line) not in implicit and bool(_CAST.search(statement))

    return [one for one in found if one.rule != "unsigned-float" or is_written(one)]


def _defined_by_user(name: str, dump: str) -> bool:
    return not name.startswith(("std::", "operator")) and f"\n;; Function {name} (" in dump


def from_warnings(output: str) -> Iterator[Finding]:
    """The model's headers mark what the device refuses as deprecated."""
    for file, line, text in user_warnings(output):
        if marked := re.search(r"is deprecated: opgen:([\w-]+)", text):
            yield finding(marked[1], file=file, line=line)


def from_clang(output: str) -> Iterator[Finding]:
    """Faults of __gm__ and __aicore__, which clang checks as an address space and as CUDA's __device__."""
    for error in re.split(r"(?m)^(?=.+?:\d+:\d+: error: )", output)[1:]:
        place = re.match(r"(.+?):(\d+):\d+: error: (.*)", error)
        if place is None or not is_users(place[1]):
            continue
        file, line, message = place[1], int(place[2]), place[3].replace("__attribute__((address_space(1)))", "__gm__")
        error = "\n".join(re.findall(r"(?m)^.+?:\d+:\d+: .*", error))  # without the source lines that it quotes
        culprit = re.search(
            r"(?m)^(.+?):\d+:\d+: note: .*(?:call to __host__ function from __device__|declared here)", error
        )
        if "__host__" in error and culprit and is_users(culprit[1]):
            name = re.search(r"'([^']+)'", message)
            yield finding("missing-aicore", name[1] if name else _("This function"), file=file, line=line)
        elif re.search(r"address.space|__gm__", error) and not re.search(
            r"casts away|'this'|constructor|viable overloaded", error
        ):
            yield finding("address-space", message, file=file, line=line)
