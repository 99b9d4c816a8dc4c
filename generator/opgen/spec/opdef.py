"""An OpDef read from its C++ text, for when it cannot be run: there may be no compiler, or blanks beside it."""

from __future__ import annotations

import itertools
import re
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cxx.outline import line_at, without_comments
from opgen.i18n import _
from opgen.spec.document import Document
from opgen.spec.flags import attr_value

_DECLARED = re.compile(r'(\w+\s*\.\s*)?\b(Input|Output|Attr)\s*\(\s*"(\w+)"\s*\)([^;]*)')
_ATTR_TYPE = re.compile(r'\.\s*((?:List)?(?:Int|Float|Bool)|String)\s*\(((?:"(?:[^"\\]|\\.)*"|[^"])*?)\)\s*(?:\.|$)')
_MAX_COLUMNS = 600  # just over a spec's limit, which then speaks


def _listed(chain: str, method: str, prefix: str, text: str) -> list[str]:
    """The enum values given to a method, in place or through a variable."""
    call = re.search(rf"\.\s*{method}\s*\(([^)]*)", chain)
    given = call[1].strip() if call else ""
    if variable := re.fullmatch(r"\w+", given) and re.search(rf"\b{given}\s*=?\s*\(?\{{([^}}]*)", text):
        given = variable[1]
    return re.findall(rf"\b{prefix}_(\w+)", given)


def _tensor(name: str, chain: str, text: str, is_input: bool) -> dict[str, Any]:
    kind = re.search(r"ParamType\s*\(\s*(?:\w+::)*(OPTIONAL|DYNAMIC)", chain)
    row: dict[str, Any] = {"name": name, "kind": kind[1].lower() if kind else "required"}
    row["dtypes"] = _listed(chain, "DataType(?:List)?", "DT", text)
    row["formats"] = _listed(chain, "Format(?:List)?", "FORMAT", text) or ["ND"]
    if is_input:
        row |= {"scalar": bool(re.search(r"\.\s*Scalar\s*\(", chain)), "value_depend": "ValueDepend" in chain}
    return row


def _attr(name: str, chain: str) -> dict[str, Any]:
    typed = _ATTR_TYPE.search(chain.strip())
    kind = typed[1].lower().replace("list", "list_") if typed else "int"
    default = typed[2].strip() if typed and "OPTIONAL" in chain else ""
    value = attr_value(default[1:-1] if kind == "string" else default, kind)
    return {"name": name, "type": kind} | ({"default": value} if default else {})


def _multiply_out(tensors: list[dict[str, Any]], chains: list[str]) -> None:
    """DataTypeList and FormatList are sets, each combined with every column. Follow copies an input's lists."""
    keys = [(i, key) for i in range(len(tensors)) for key in ("dtypes", "formats") if tensors[i][key]]
    sets = [(i, key) for i, key in keys if {"dtypes": "DataTypeList", "formats": "FormatList"}[key] in chains[i]]
    width = max((len(tensors[i][key]) for i, key in keys if (i, key) not in sets), default=1)
    picks = list(itertools.islice(itertools.product(range(width), *(tensors[i][key] for i, key in sets)), _MAX_COLUMNS))
    for i, key in keys if sets else ():
        row = tensors[i][key]
        tensors[i][key] = [p[1 + sets.index((i, key))] if (i, key) in sets else row[p[0] % len(row)] for p in picks]
    for tensor, chain in zip(tensors, chains, strict=True):
        named = re.search(r'Follow\s*\(\s*"(\w+)"', chain)
        if not tensor["dtypes"] and (leader := next((t for t in tensors if named and t["name"] == named[1]), None)):
            tensor |= {"dtypes": leader["dtypes"], "formats": leader["formats"]}


def read_opdef(path: Path) -> Document:
    """In the form of a spec, not yet validated. A SoC's own overrides are left out."""
    text = without_comments(read_source(path))
    added = re.search(r"\bOP_ADD\s*\(\s*(\w+)", text)
    if added is None:
        raise InputError.at(path, _("this registers no operator with OP_ADD."))
    data: dict[str, Any] = {"op": added[1], "inputs": [], "outputs": [], "attrs": []}
    lines: dict[tuple[str | int, ...], int] = {(): line_at(text, added.start())}
    chains: dict[str, list[str]] = {"inputs": [], "outputs": []}
    for match in _DECLARED.finditer(text):
        config, side, name, chain = match[1], f"{match[2].lower()}s", match[3], match[4]
        if not config and name not in [row["name"] for row in data[side]]:
            lines[side, len(data[side])] = line_at(text, match.start())
            data[side].append(_attr(name, chain) if side == "attrs" else _tensor(name, chain, text, side == "inputs"))
            chains.get(side, []).append(chain)
    _multiply_out(data["inputs"] + data["outputs"], chains["inputs"] + chains["outputs"])
    data["socs"] = list(dict.fromkeys(re.findall(r'\bAddConfig\s*\(\s*"([^"]*)"', text)))
    return Document(data, str(path), lines)
