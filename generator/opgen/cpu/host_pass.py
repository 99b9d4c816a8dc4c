"""The toolkit compiles an .asc file twice, and only the device pass has the architecture's macros."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from opgen.cpu.findings import Finding, finding
from opgen.cpu.toolchain import compiler
from opgen.cxx import outline

_DEVICE_MACRO = re.compile(r"__(?:NPU_ARCH|CCE_AICORE|DAV_\w+)__")
_UNDECLARED = re.compile(
    r"(?m)^(.+?):(\d+):\d+: error: (?:'(\w+)' (?:was not declared|has not been declared|does not name)"
    r"|(?:use of undeclared identifier|unknown type name) '(\w+)')"
)
_CONSTANT = re.compile(
    r"(?m)^#define (\w+) (.+)|\bconst(?:expr)?\b[\w:\s]*?\b(\w+)\s*=([^;]+);|\busing (\w+)\s*=([^;]+);"
)


def device_lines(text: str) -> set[int]:
    return {
        line
        for found in outline.definitions(text)
        if found.on_device
        for line in range(outline.line_at(text, found.start), outline.line_at(text, found.close) + 1)
    }


def _constants(name: str, staged: Path, flags: Sequence[object]) -> dict[str, str]:
    """Those of the user's files, as one pass sees them."""
    text = compiler().run([*flags, "-w", "-xc++", "-E", "-dD", name], staged).stdout
    parts = re.split(r'(?m)^# \d+ "(.*)".*\n', text)
    own = "".join(code for file, code in zip(parts[1::2], parts[2::2], strict=True) if file[0] not in "/<")
    return {found[found.lastindex - 1]: found[found.lastindex] for found in _CONSTANT.finditer(own) if found.lastindex}


def host_pass(name: str, staged: Path, flags: Sequence[object], texts: dict[str, str]) -> Iterator[Finding]:
    """The model builds the file once, as the device pass. This finds what the host's would make of it."""
    macros = {macro for text in texts.values() for macro in _DEVICE_MACRO.findall(outline.without_comments(text))}
    if not macros:
        return
    undefined = "".join(f"#undef {macro}\n" for macro in sorted(macros))
    (without := staged.absolute() / "opgen_host_pass.h").write_text(f'#include "kernel_operator.h"\n{undefined}')
    for_host = [*flags, "-include", without]
    errors = compiler().run([*for_host, "-w", "-xc++", "-fsyntax-only", name], staged).stderr
    for file, line, *names in _UNDECLARED.findall(errors):
        if file in texts and int(line) not in device_lines(texts[file]):
            yield finding("host-pass-lacks", "".join(names), file=file, line=int(line))
            return
    here, there = _constants(name, staged, flags), _constants(name, staged, for_host)
    differing = [key for key in here if "".join(there.get(key, here[key]).split()) != "".join(here[key].split())]
    text = texts[name]
    code, on_host = outline.code_of(text), (d for d in outline.definitions(text) if d.is_function and not d.on_device)
    for function in on_host if differing else ():
        if used := re.compile(rf"\b({'|'.join(differing)})\b").search(code, function.open, function.close):
            values = here[used[1]].strip(), there[used[1]].strip()
            yield finding("host-pass-differs", used[1], *values, file=name, line=outline.line_at(text, used.start()))
            return
