"""msopgen's spreadsheet, as the prototypes that its JSON would hold. A place's line is the sheet's row."""

from __future__ import annotations

import io
import itertools
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from opgen.base.errors import InputError, suggest
from opgen.base.files import MAX_FILE_BYTES, read_bytes
from opgen.i18n import _
from opgen.spec.document import Document, Location

MAX_ROWS = 20_000
_NEEDED = ("op", "classify", "name", "type", "typerange")
_CLASSES = {
    "INPUT": "input_desc",
    "OPTIONAL_INPUT": "input_desc",
    "DYNAMIC_INPUT": "input_desc",
    "OUTPUT": "output_desc",
    "DYNAMIC_OUTPUT": "output_desc",
    "ATTR": "attr",
    "REQUIRED_ATTR": "attr",
}
_COLUMNS = (*_NEEDED, "required", "doc", "attrdefaultvalue", "format", "group")
_REQUIRED = {"true": True, "1": True, "yes": True, "是": True, "false": False, "0": False, "no": False, "否": False}


def _rows(path: Path) -> list[tuple[Any, ...]]:
    import openpyxl

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(entry.file_size for entry in zipfile.ZipFile(data).infolist()) > 5 * MAX_FILE_BYTES:
            raise InputError.at(path, _("unpacked, the workbook is over the limit of 50 MB."))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and data validation, which do not matter here
            book, formulas = (openpyxl.load_workbook(data, read_only=True, data_only=only) for only in (True, False))
            names = [name for name in book.sheetnames if name.strip().lower() == "op" or len(book.sheetnames) == 1]
            if not names:
                raise InputError.at(
                    path, _("there is no sheet named Op; it has {0}. Rename one.", ", ".join(book.sheetnames))
                )
            values, typed = (_cells(workbook[names[0]]) for workbook in (book, formulas))
    except InputError:
        raise
    except Exception as error:  # a damaged workbook fails in zip, XML or openpyxl code, each in its own way
        raise InputError.at(
            path, _("this is not a readable .xlsx workbook ({0}). Save it again as one.", error)
        ) from None
    for number, (row, written) in enumerate(zip(values, typed, strict=True), 1):
        if any(value is None and str(cell).startswith("=") for value, cell in zip(row, written, strict=True)):
            raise InputError.at(f"{path}:{number}", _("a cell holds a formula with no saved result. Type its value."))
    if any(cell is not None for row in values[MAX_ROWS:] for cell in row):
        raise InputError.at(path, _("the sheet is over the limit of {0:,} rows.", MAX_ROWS))
    return values


def _cells(sheet: Any) -> list[tuple[Any, ...]]:
    sheet.reset_dimensions()  # some programs store wrong ones
    return list(itertools.islice(sheet.iter_rows(max_col=64, values_only=True), MAX_ROWS + 100))


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def load_sheet(path: Path) -> Document:
    rows = _rows(path)
    headers = ([re.sub(r"[\W_]", "", _text(cell).lower()) for cell in row] for row in rows)
    start, header = next(((i, names) for i, names in enumerate(headers) if set(_NEEDED) <= set(names)), (0, None))
    if header is None:
        raise InputError.at(
            path, _("no row has the headings Op, Classify, Name, Type and TypeRange. Start from msopgen's template.")
        )
    if twice := [name for name in _COLUMNS if header.count(name) > 1]:
        raise InputError.at(f"{path}:{start + 1}", _("there are two columns named {0}. Keep one.", twice[0]))
    operators: list[dict[str, Any]] = []
    lines: dict[Location, int] = {}
    for number, cells in enumerate(rows[start + 1 :], start + 2):
        row, where = dict(zip(header, cells, strict=False)), f"{path}:{number}"
        op, kind = _text(row["op"]), re.sub(r"[\s-]", "_", _text(row["classify"]).upper())
        explains = not operators and not kind.isascii()  # the template's second heading row
        if explains or not (op or kind or _text(row["name"])):
            continue
        if kind not in _CLASSES:
            raise InputError.at(
                where, _("unknown Classify '{0}'. {1}", _text(row["classify"]), suggest(kind, _CLASSES))
            )
        if op and (not operators or operators[-1]["op"] != op):  # a merged cell holds its value in its first row only
            lines[(len(operators),)] = lines[len(operators), "op"] = number
            operators.append({"op": op, "input_desc": [], "output_desc": [], "attr": []})
        if not operators:
            raise InputError.at(where, _("the Op column is empty. Name the operator in its first row."))
        items = operators[-1][_CLASSES[kind]]
        lines[len(operators) - 1, _CLASSES[kind], len(items)] = number
        items.append(_item(row, kind, header, where))
    if not operators:
        raise InputError.at(path, _("the sheet has headings but no operator. Add a row for each input and output."))
    return Document(operators, str(path), lines)


def _item(row: dict[str, Any], kind: str, header: list[str], where: str) -> dict[str, Any]:
    if not _text(row["name"]):
        raise InputError.at(where, _("the Name cell is empty. Name this input, output or attribute."))
    said = _text(row.get("required")).lower()
    if said and said not in _REQUIRED:
        raise InputError.at(where, _("Required is '{0}'. Write TRUE or FALSE.", said))
    required = kind == "REQUIRED_ATTR" or (kind != "OPTIONAL_INPUT" and _REQUIRED.get(said, kind != "ATTR"))
    item = {"name": _text(row["name"]), "description": _text(row.get("doc"))}
    item["param_type"] = "dynamic" if "DYNAMIC" in kind else "required" if required else "optional"
    # An unknown column goes along under its heading, so that it is noted or refused as an unknown key is.
    item |= {name: _text(row[name]) for name in header if name and name not in _COLUMNS and _text(row.get(name))}
    if _CLASSES[kind] != "attr":
        return item | {"type": _text(row["typerange"]), "format": _text(row.get("format"))}
    default = row.get("attrdefaultvalue")
    if not isinstance(default, str | int | float | None):
        raise InputError.at(
            where, _("the spreadsheet made a date of the default ({0}). Format the cell as text.", default)
        )
    return item | {
        "type": _text(row["type"]),
        "default_value": default.strip() if isinstance(default, str) else default,
    }
