"""The first real error in a compiler's output, on the user's own line."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu.findings import Finding, finding
from opgen.cpu.gaps import lacking
from opgen.cpu.toolchain import broke_down
from opgen.i18n import _

WRAPPER = "opgen_entry.cpp"
_LOCATED = re.compile(r"^(?:In file included from |\s+from )?(.+?):(\d+)(?::\d+)?[:,]\s*(.*)$")
_ERROR = re.compile(r"(?:fatal )?error: (.*)")
# What the linker, the assembler and the compiler say of the code, without a line.
_IN_THE_CODE = re.compile(
    r"[Uu]ndefined (reference|symbol)|multiple definition|duplicate symbol|relocation|: Error: |error: (inlining|')"
    r"|^<(command.line|built-in|inline asm)>.*error"
)


def is_users(path: str) -> bool:
    """Users' files are compiled by relative paths, and the model's and the system's by absolute ones."""
    return not Path(path).is_absolute() and Path(path).name != WRAPPER and not path.startswith("<")


def _plain(message: str) -> str:
    message = re.sub(r" \{aka '[^']*'\}| \[with [^]]*\]| \[-[\w+=-]+\]|\b(?:AscendC|opgen)::(?=\w+[<&*])", "", message)
    return message if len(message) < 400 else f"{message[:400]}..."


def user_warnings(output: str) -> list[tuple[str, int, str]]:
    found = re.findall(r"(?m)^(.+?):(\d+):\d+: warning: (.*)", output)
    return [(file, int(line), _plain(text)) for file, line, text in found if is_users(file)]


def first_error(output: str, root: Path, sides: Sequence[str] = ()) -> Finding:
    """`sides` says whose real names the model may lack."""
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
            source = read_source(root / file) if (root / file).is_file() else ""
            notes = re.split(r"\n.*?: error: ", "\n".join(lines[i:]))[0]
            if sides and (gap := lacking(error[1], notes, source, line, sides)):
                return finding("not-modelled", gap, file=file, line=line)
            rule = "in-wrapper" if Path(located[1]).name == WRAPPER else "compile-error"
            return replace(finding("compile-error", _plain(error[1]), file=file, line=line), rule=rule)
    relevant = [line for line in lines if _IN_THE_CODE.search(line)]
    if sides and re.search(r"ndefined (reference to|symbol:?) ['`\"]?_?main\b", output):
        return finding("not-modelled", _("a separate host pass, in which alone this file has its main"))
    if not relevant:
        raise broke_down(" ".join(lines[:3]))
    return finding("compile-error", _plain(" ".join(relevant[:2])))
