"""The review gates of an operator's README."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.findings import Finding, finding
from opgen.cxx.outline import line_at
from opgen.spec.opdef import read_opdef
from opgen.targets.dtypes import find_dtype
from opgen.targets.repositories import PRODUCT_ROWS, README_SECTIONS

_FILE = "README.md"


def _prose(path: Path) -> str:
    """Without code blocks, maths and comments, but with their lines."""
    text = read_source(path) if path.is_file() else ""
    return re.sub(r"(?s)```.*?```|\$\$.*?\$\$|<!--.*?-->", lambda match: "\n" * match[0].count("\n"), text)


def sections(root: Path) -> Iterator[Finding]:
    headings = iter(re.findall(r"(?m)^##[ \t]+(.*?)[ \t]*$", _prose(root / _FILE)))
    misplaced = next((name for name in README_SECTIONS if name not in headings), None)
    if misplaced and (root / _FILE).is_file():
        yield finding("readme-sections", ", ".join(README_SECTIONS), misplaced, file=_FILE)


def links(root: Path, names: Iterable[str], in_checkout: bool) -> Iterator[Finding]:
    """Outside a checkout, only those within the folder can be followed."""
    for name in (name for name in names if name.endswith(".md")):
        text = re.sub(r"`[^`\n]*`", "", _prose(root / name))
        for link in re.finditer(r'(?<!\\)\]\(\s*<?([^)\s#>]+)|(?:href|src)="([^"#]+)', text):
            written = link[1] or link[2]
            target = ((root / name).parent / unquote(written).replace("\0", "")[:250]).resolve()
            followed = in_checkout or target.is_relative_to(root.resolve())
            if followed and not re.match(r"\w+:|/", written) and not target.exists():
                yield finding("broken-link", written, file=name, line=line_at(text, link.start()))


def _section(text: str, name: str) -> re.Match[str] | None:
    return re.search(rf"(?ms)^##[ \t]+{name}[ \t]*$.*?(?=^##[ \t]|\Z)", text)


def _rows(text: str, section: str) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row of a section's tables, in Markdown or HTML."""
    found = _section(text, section)
    for row in re.finditer(r"(?ms)<tr\b.*?</tr>|^[ \t]*\|[^\n]*", found[0]) if found else ():
        assert found
        cells = re.findall(r"(?s)<t[dh]\b[^>]*>(.*?)</t[dh]>", row[0]) or re.split(r"(?<!\\)\|", row[0].strip())[1:]
        plain = [html.unescape(re.sub(r"<[^>]*>|[\\`*]", lambda m: " " * (m[0][0] == "<"), c)).strip() for c in cells]
        yield line_at(text, found.start() + row.start()), plain


def _dtypes(words: Iterable[str]) -> set[str]:
    return {dtype.suffix for word in words if (dtype := find_dtype(word))}


def against_opdef(root: Path, definition: Path | None) -> Iterator[Finding]:
    if definition is None or not (root / _FILE).is_file():
        return
    try:
        declared = read_opdef(definition).data
    except InputError:
        return  # the gate for the grepped lines says why
    text = _prose(root / _FILE)
    products = list(_rows(text, README_SECTIONS[0]))
    for soc, words in PRODUCT_ROWS.items() if declared["socs"] and _section(text, README_SECTIONS[0]) else ():
        line, cells = next(((line, c) for line, c in products if len(c) > 1 and re.search(words, c[0])), (0, []))
        if bool(re.search("[√✓✔]|(?<!不)支持", "".join(cells[1:]))) != (soc in declared["socs"]):
            mark = "√" if soc in declared["socs"] else "×"
            yield finding("readme-product", soc, mark, file=_FILE, line=line)

    def key(name: str) -> str:
        return re.sub(r"[^a-z0-9]|[(（].*", "", name.lower())

    table = [
        (line, c) for line, c in _rows(text, README_SECTIONS[2]) if len(c) > 3 and re.fullmatch(r"\w.*", key(c[0]))
    ]
    parameters = {key(item["name"]): item for side in ("attrs", "outputs", "inputs") for item in declared[side]}
    overridden = re.search(r'\w\s*\.\s*(In|Out)put\s*\(\s*"', read_source(definition))
    rows = {key(cells[0]) for _, cells in table}
    missing = [item["name"] for name, item in parameters.items() if name not in rows]
    if missing and _section(text, README_SECTIONS[2]):  # a missing section is another gate's finding
        yield finding("readme-parameter", ", ".join(missing), file=_FILE)
    for line, cells in table:
        if key(cells[0]) not in parameters:
            yield finding("readme-unknown", cells[0], file=_FILE, line=line)
            continue
        theirs = _dtypes(parameters[key(cells[0])].get("dtypes", ()))
        listed = _dtypes(re.findall(r"\w+", " ".join(cells[3:]), re.ASCII))
        if theirs and listed != theirs and not overridden:  # a SoC's own lists may add or drop types
            both = (", ".join(sorted(types)) or "-" for types in (listed, theirs))
            yield finding("readme-dtypes", cells[0], *both, file=_FILE, line=line)
