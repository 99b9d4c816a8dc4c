"""Whether a compiler's error is about something that CANN has and the model lacks."""

from __future__ import annotations

import re
from collections.abc import Sequence

from opgen.cpu.real import is_real, is_real_header, modelled_words
from opgen.cxx import outline
from opgen.i18n import _

_MISSING_HEADER = re.compile(r"(\S+): No such file or directory|'(\S+)' file not found")
_MEMBER = (
    r"'(?:class |struct |const |using )*(?P<owner>[^']+)'(?: \{aka '(?P<alias>[^']+)'\})? "
    r"has no member named '(?P<name>\w+)'",
    r"'(?P<name>\w+)' (?:is not a member of|in namespace|in) '(?:class |struct )?(?P<owner>[^']+)'",
    r"no (?:member|type|template) named '(?P<name>\w+)' in (?:namespace )?'(?P<owner>[^']+)'",
)
_UNDECLARED = re.compile(
    r"'([\w:]+)' (?:was not declared|has not been declared|does not name a|is not a namespace-name)"
    r"|(?:undeclared identifier|unknown type name|no template named|arguments to|variable or field) '(\w+)'"
)
_CALL = re.compile(r"no matching (?:member )?(?:function|constructor) for (?:call to|initialization of) '([^'(]+)")
_POINTER = re.compile(r"(?:no matches converting|address of overloaded) function '(\w+)'")
_CANNS = re.compile(r"(?:const )?(?:AscendC|opgen|ge|gert|fe|ops::Op|optiling::TilingDef|platform_ascendc|Ops|matmul)")


def _member(message: str, notes: str, sides: Sequence[str]) -> str | None:
    for found in filter(None, (re.search(pattern, message) for pattern in _MEMBER)):
        name, owner = found["name"], found.groupdict().get("alias") or found["owner"]
        owner = re.sub(r"^(class|struct) ", "", owner)
        is_elsewhere = re.search(rf"(?:did you mean|note: +) ?'(?!opgen)(?:\w+::)+{name}'", notes)
        if (_CANNS.match(owner) or owner in ("ops", "optiling")) and not (is_elsewhere and "::" not in owner):
            return name if is_real(name, sides) or is_real(f".{name}", sides) else None
        if owner.startswith("optiling::") and name not in modelled_words() and is_real(f".{name}", sides):
            return name  # a class of tiling data inherits it
    return None


def _overload(message: str, notes: str, source: str, sides: Sequence[str]) -> str | None:
    """A call with a number of arguments that only the real function takes."""
    if not (call := _CALL.search(message)):
        return None
    name = re.sub(r"<.*>", "", call[1]).rpartition("::")[2]
    given = re.findall(r"candidate expects .*, (\d+) provided|but (\d+) (?:was|were) provided", notes)
    candidates = len(re.findall(r"note: candidate(?::| function| constructor| template)", notes))
    by_site = len(re.findall(r"to (?:type )?'(?:const )?opgen::Site'", notes))
    if not is_real(name, sides) and not is_real(f".{name}", sides) or name in _own_names(source):
        return None
    if re.search("wrong number of template arguments|invalid explicitly-specified argument", notes):
        return _("this form of {0}", name) if re.search(rf"{name}\s*<[^<>]*,", source) else None
    count = "".join(given[0]) if given else ""
    is_other = candidates and len(given) + by_site >= candidates and is_real(f"{name}/{count}", sides)
    return _("{0} with {1} arguments", name, count) if is_other else None


def _own_names(source: str) -> set[str]:
    return {found.name for found in outline.definitions(source)}


def lacking(message: str, notes: str, source: str, line: int, sides: Sequence[str]) -> str | None:
    """`notes` is all that the compiler says of this error, and `source` the text of the user's file."""
    if header := _MISSING_HEADER.search(message):
        path = header[1] or header[2]
        return _("the header {0}", path) if is_real_header(path, sides) else None

    if re.search("preprocessor|missing binary operator|function-like macro", message) and "TILING_KEY_" in notes:
        return _("a build for each tiling key, which `#if TILING_KEY_VAR` needs")

    if re.search(r"constexpr'? function '[^']*\bTilingKey\b", message + notes):
        return _("a build for each tiling key, which makes the key a constant")

    if "LaterMatmulField" in message:
        return _("this form of {0}", "MatmulConfig")

    if "KindOfCore" in message:
        return _("g_coreType as a constant, in a kernel for both kinds of core")

    if (pointer := _POINTER.search(message)) and pointer[1] in modelled_words() - _own_names(source):
        return _("a pointer to {0}", pointer[1])  # the model's has one more parameter, for the caller's line

    def is_lacking(name: str) -> bool:
        """One that the model has lacks only its namespace here."""
        return is_real(name, sides) and name not in modelled_words() and name not in _own_names(source)

    if found := _member(message, notes, sides) or _overload(message, notes, source, sides):
        return found
    if re.search(r"operator[<>=!]=?' \(operand types are '[^']*LocalTensor[^']*' and '[^']*LocalTensor", message):
        return _("comparing tensors with an operator")
    named = [part for match in _UNDECLARED.finditer(message) for part in (match[1] or match[2]).split("::")]
    if not named and re.search("expected|template argument|incomplete type|invalid", message):
        code = "".join(outline.code_of(source).split("\n")[line - 1 : line])
        named = re.findall(r"(?<![.\w])(?:[A-Z]\w{2,}|__\w+|\w+_t)\b", code)
        named = [name for name in named if not re.search(rf"[\w>*&]\s+{name}\s*[=;,)]", source)]
    return next(filter(is_lacking, named), None)
