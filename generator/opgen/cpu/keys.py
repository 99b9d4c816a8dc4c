"""Which tiling keys exist. As in the toolkit, only those that a scan of the preprocessed kernel finds."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from opgen.cpu.findings import Faulty, finding
from opgen.cxx.outline import closing
from opgen.i18n import _
from opgen.targets.dtypes import BY_CODE

_NUMBER = r"(0[xX][0-9a-fA-F]+|\d+)[uUlL]*"
_UI_LIST = 1


@dataclass(frozen=True)
class _Field:
    kind: str
    bits: int
    values: list[int]
    tensor: tuple[str, int] | None  # the input or output whose dtype it must equal


def _calls(text: str, pattern: str) -> Iterator[tuple[str, str]]:
    """Each use of a macro whose name matches: the pattern's group, and the text between its brackets."""
    for match in re.finditer(rf"\b{pattern}\s*\(", text):
        yield match[1], text[match.end() : closing(text, match.end() - 1)]


def _numbers(words: Sequence[str]) -> list[int]:
    numbers = []
    for word in (w.strip(" \n\t()") for w in words if w.strip() and "ASCENDC_TPL_" not in w):
        match = re.fullmatch(_NUMBER, {"true": "1", "false": "0"}.get(word, word))
        if match is None:
            raise Faulty(finding("not-modelled", _("template tiling keys with a value like `{0}`", word)))
        numbers.append(int(match[1], 16 if match[1][:2].lower() == "0x" else 10))
    return numbers


def _listed(kind: str, numbers: list[int]) -> list[int]:
    if kind != "UINT":
        return numbers
    ranges = 0 if numbers[0] == _UI_LIST else numbers[1]
    pairs = (numbers[2 + 2 * i : 4 + 2 * i] for i in range(ranges))
    return [v for low, high in pairs for v in range(low, high + 1)] + numbers[2 + 2 * ranges if ranges else 1 :]


def scan(text: str, dtypes: Sequence[int], inputs: int) -> dict[int, str]:
    """Each key, with the template arguments of the entry that serves it. `dtypes` are those of the column."""
    declarations = [body for _, body in _calls(text, "(ASCENDC_TPL_ARGS_DECL)")]
    if not declarations:
        found = re.findall(rf"opgen::TilingKey\(\)\s*==\s*\(*\s*{_NUMBER}\s*\)", text)
        return dict.fromkeys([int(key, 0) if key[:2].lower() == "0x" else int(key) for key in found] or [0], "")
    fields: dict[str, _Field] = {}
    for kind, body in _calls(declarations[0], r"ASCENDC_TPL_(\w+)_DECL"):
        name, *words = body.split(",")
        if kind not in ("UINT", "BOOL", "DTYPE", "DATATYPE", "FORMAT"):
            raise Faulty(finding("not-modelled", f"ASCENDC_TPL_{kind}_DECL"))
        numbers, bound = _numbers(words), re.search(r"ASCENDC_TPL_(IN|OUT)PUT\s*\(\s*(\d+)", body)
        bits = numbers.pop(0) if kind == "UINT" else 1 if kind == "BOOL" else 8
        fields[name.strip()] = _Field(kind, bits, _listed(kind, numbers), (bound[1], int(bound[2])) if bound else None)
    keys = {}
    for _macro, selection in _calls(text, "(ASCENDC_TPL_ARGS_SEL)"):
        parts = _calls(selection, "ASCENDC_TPL_(UINT|BOOL|DTYPE|DATATYPE|FORMAT)_SEL")
        chosen = {body.split(",")[0].strip(): _listed(kind, _numbers(body.split(",")[1:])) for kind, body in parts}
        for values in itertools.product(*(chosen.get(name, []) for name in fields)):
            key, shift, arguments = 0, 0, []
            for field, value in zip(fields.values(), values, strict=True):
                at = field.tensor[1] + (inputs if field.tensor[0] == "OUT" else 0) if field.tensor else None
                other_column = field.kind == "DATATYPE" and (
                    value not in BY_CODE or (at is not None and dtypes[at : at + 1] != (value,))
                )
                if other_column or (field.kind == "UINT" and value not in field.values):
                    break
                key |= (field.values.index(value) if field.kind == "UINT" else value) << shift
                shift += field.bits
                arguments.append(BY_CODE[value].cpp if field.kind == "DATATYPE" else str(value))
            else:
                keys[key] = f"<{', '.join(arguments)}>"
    return keys
