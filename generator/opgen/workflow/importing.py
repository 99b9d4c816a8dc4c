"""From a file to a spec: opgen's own YAML or JSON, or msopgen's JSON or spreadsheet."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from opgen.base.errors import InputError, suggest
from opgen.i18n import _
from opgen.patterns import make_plan
from opgen.spec import bench, document, prototype
from opgen.spec.attach import attach_catalogue, attach_formula
from opgen.spec.document import Document
from opgen.spec.flags import Request, as_requested, overridden
from opgen.spec.load import revalidated, validate
from opgen.spec.model import Spec
from opgen.spec.names import split_reference

Chooser = Callable[[list[str]], str]
_UNREAD = {
    ".xls": _("the old .xls format is not read. Save the sheet as .xlsx."),
    ".csv": _("a sheet is read only as .xlsx. Save it so."),
    ".txt": _("TensorFlow REGISTER_OP text is not read. Write the prototype as JSON."),
}


def _read(path: Path) -> Document:
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from opgen.spec.sheet import load_sheet

        return load_sheet(path)
    if suffix in _UNREAD and not (suffix == ".txt" and b"REGISTER_OP" not in path.read_bytes()[:100_000]):
        raise InputError.at(path, _UNREAD[suffix])
    return document.load(path)


def import_spec(
    path: Path, request: Request, op: str | None = None, choose: Chooser | None = None
) -> tuple[Spec, list[str]]:
    """The spec, and notes on what was assumed or left out. `choose` picks among several operators."""
    source = _read(path)
    if bench.is_bench(source.data):
        return _from_bench(path, bench.as_spec(source), request)
    if not prototype.is_prototype(source.data):
        spec = _with_reference_found(validate(overridden(source, request)), path.parent)
        if op not in (None, spec.op):
            raise InputError.at(path, _("there is no operator '{0}'; the file describes {1}.", op, spec.op))
        return as_requested(spec, request), []
    operators = prototype.operators_of(source)
    if op is None and (len(operators) == 1 or choose):
        op = choose(list(operators)) if choose and len(operators) > 1 else next(iter(operators))
    if op is None:
        raise InputError.at(path, _("the file has several operators. Pick one with -op: {0}.", ", ".join(operators)))
    if op not in operators:
        raise InputError.at(path, _("there is no operator '{0}'. {1}", op, suggest(op, operators)))
    converter = prototype.Converter(source)
    try:
        spec = validate(overridden(converter.convert(operators[op]), replace(request, formula=None)))
    except InputError as error:
        raise InputError(*converter.problems, *error.problems) from None
    if converter.problems:
        raise InputError(*converter.problems)
    if request.formula is not None:
        return revalidated(attach_formula(spec, request.formula, "--formula"), "--formula"), converter.notes
    spec, note = _with_catalogue_formula(spec)
    spec, notes = as_requested(spec, request), [*converter.notes, note]
    if spec.formula is None and not spec.is_elementwise:
        notes.append(
            _(
                "If all tensors have one shape, add --elementwise. "
                "Otherwise give each output a `shape:` in the folder's spec, and run `opgen update`."
            )
        )
    return spec, notes


def _with_reference_found(spec: Spec, beside: Path) -> Spec:
    """By its full path, from where `new` copies it into the folder."""
    file, function = split_reference(spec.reference or "")
    if spec.reference is None or not (beside / file).is_file():
        return spec
    return spec.model_copy(update={"reference": f"{(beside / file).absolute()}{':' * bool(function)}{function}"})


def _from_bench(path: Path, source: Document, request: Request) -> tuple[Spec, list[str]]:
    """Its golden function is the meaning, so the catalogue is not asked."""
    spec = validate(overridden(source, replace(request, formula=None)))
    if request.formula is not None:
        spec = revalidated(attach_formula(spec, request.formula, "--formula"), "--formula")
    files = (shlex.quote(str(path.with_name(name))) for name in ("golden.py", "cases.yaml"))
    note = _("To test it on the task, add --reference {0} --cases {1} to `opgen test`.", *files)
    return (spec if request.formula else as_requested(spec, request)), [note]


def _with_catalogue_formula(spec: Spec) -> tuple[Spec, str]:
    guessed = attach_catalogue(spec)
    if guessed is None:
        return spec, _(
            "No catalogue entry fits {0}, so it gets a skeleton. For a working kernel, give --formula.", spec.op
        )
    try:
        make_plan(guessed := revalidated(guessed))
    except InputError as error:
        return (
            spec,
            _(
                "The catalogue's formula does not fit {0}, so it gets a skeleton: {1}",
                spec.op,
                error.problems[0].message,
            ),
        )
    return (
        guessed,
        _("The formula is the catalogue's, on your tensors. If {0} means something else, give --formula.", spec.op),
    )
