"""The first real error in a compiler's output, on the user's own line."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from opgen.cpu.findings import Finding, finding
from opgen.cpu.toolchain import broke_down
from opgen.i18n import _

WRAPPER = "opgen_entry.cpp"
_LOCATED = re.compile(r"^(?:In file included from |\s+from )?(.+?):(\d+)(?::\d+)?[:,]\s*(.*)$")
_ERROR = re.compile(r"(?:fatal )?error: (.*)")
_MISSING_NAME = re.compile(
    r"'(?:AscendC::)?([\w:]+)' (?:is not a member of|was not declared|has not been declared|does not name a"
    r"|in namespace)|no member named '(\w+)'|undeclared identifier '(\w+)'"
    r"|(?:unknown type name|no template named|no type named) '(\w+)'"
    r"|arguments to '(\w+)' that depend|'(\w+)' is not a namespace-name"
)
# What the linker, the assembler and the compiler say of the code, without a line.
_IN_THE_CODE = re.compile(
    r"[Uu]ndefined (reference|symbol)|multiple definition|duplicate symbol|relocation|: Error: |error: (inlining|')"
    r"|^<(command.line|built-in|inline asm)>.*error"
)
_MISSING_HEADER = re.compile(r"(\S+): No such file or directory|'(\S+)' file not found")


@cache
def _unmodelled() -> frozenset[str]:
    lines = Path(__file__).with_name("unmodelled.txt").read_text().splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_users(path: str) -> bool:
    """Users' files are compiled by relative paths, and the model's and the system's by absolute ones."""
    return not Path(path).is_absolute() and Path(path).name != WRAPPER and not path.startswith("<")


def _plain(message: str) -> str:
    message = re.sub(r" \{aka '[^']*'\}| \[with [^]]*\]| \[-[\w+=-]+\]|\b(?:AscendC|opgen)::(?=\w+[<&*])", "", message)
    return message if len(message) < 400 else f"{message[:400]}..."


def _lacking(message: str, source_line: str) -> str | None:
    """The real CANN name or header that the error is about, if the model does not have it."""
    if header := _MISSING_HEADER.search(message):
        path = header[1] or header[2]
        folders = {f"{part}/" for part in path.split("/")[:-1]}
        return _("the header {0}", path) if ({Path(path).name} | folders) & _unmodelled() else None
    names = [
        part
        for match in _MISSING_NAME.finditer(message)
        for name in match.groups()
        if name
        for part in name.split("::")
    ]
    if re.search(r"no matching function|expected|no match for", message):
        names += [f"{name}<" for name in re.findall(r"(\w+)\s*<", source_line)] + re.findall(
            r"\b(?:Pattern|__\w+)\b", source_line
        )
    return next((name.rstrip("<") for name in names if name in _unmodelled()), None)


def user_warnings(output: str) -> list[tuple[str, int, str]]:
    found = re.findall(r"(?m)^(.+?):(\d+):\d+: warning: (.*)", output)
    return [(file, int(line), _plain(text)) for file, line, text in found if is_users(file)]


def first_error(output: str, root: Path, on_model: bool = True) -> Finding:
    places: list[tuple[str, int]] = []
    lines = output.splitlines()
    for i, text in enumerate(lines):
        located = _LOCATED.match(text)
        if located is None:
            continue
        places.append((located[1], int(located[2])))
        if error := _ERROR.match(located[3]):
            # An error in a header is the fault of the line that led there. g++ names that before, clang after.
            later = [
                (m[1], int(m[2])) for line in lines[i + 1 : i + 40] if (m := _LOCATED.match(line)) and "note:" in line
            ]
            candidates = [places[-1], *later[:1], *places[-2::-1], *later]
            file, line = next((place for place in candidates if is_users(place[0])), ("", 0))
            source = (
                (root / file).read_text(encoding="utf-8", errors="replace").split("\n")
                if (root / file).is_file()
                else []
            )
            if on_model and (lacking := _lacking(error[1], "".join(source[line - 1 : line]))):
                return finding("not-modelled", lacking, file=file, line=line)
            rule = "in-wrapper" if Path(located[1]).name == WRAPPER else "compile-error"
            return replace(finding("compile-error", _plain(error[1]), file=file, line=line), rule=rule)
    relevant = [line for line in lines if _IN_THE_CODE.search(line)]
    if not relevant:
        raise broke_down(" ".join(lines[:3]))
    return finding("compile-error", _plain(" ".join(relevant[:2])))
