"""An exam package or msopgen project that `opgen new --into` fills: its operator, and its three files."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from opgen import catalogue
from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu.folder import Folder
from opgen.cpu.includes import in_folders, scan
from opgen.cxx.naming import snake_case
from opgen.cxx.outline import without_comments
from opgen.i18n import _
from opgen.render.style import ExamFiles
from opgen.spec.attach import attach_catalogue, attach_formula
from opgen.spec.flags import Request, overridden
from opgen.spec.load import revalidated, stored_specs, validate
from opgen.spec.model import Spec
from opgen.spec.opdef import read_opdef
from opgen.storage.record import STATE_FOLDER
from opgen.targets.socs import find_chip


def _host_file(folder: Folder, name: str | None) -> Path:
    added = {
        match[1]: path
        for path in folder.host_sources()
        if (match := re.search(r"\bOP_ADD\s*\(\s*(\w+)", without_comments(read_source(path))))
    }
    wanted = catalogue.name_key(name or "")
    chosen = [path for op, path in added.items() if len(added) == 1 or catalogue.name_key(op) == wanted]
    if not added:
        raise InputError.at(folder.root / "op_host", _("no file here registers an operator with OP_ADD."))
    if len(chosen) != 1:
        raise InputError.at(folder.root, _("this has several operators. Name one with --op: {0}.", ", ".join(added)))
    return chosen[0]


def _files(folder: Folder, host: Path, op: str) -> ExamFiles:
    """The tiling header is the one that the host file includes, and where it lies tells the style."""
    read = scan([host], in_folders([folder.root / "op_kernel"])).files
    included = [name for name in map(folder.relative, read) if re.search(r"tiling.*\.h$", name)]
    named = [f"{side}/{snake_case(op)}_tiling.h" for side in ("op_kernel", "op_host")]
    present = [name for name in (*named, *included) if (folder.root / name).is_file() and "tiling_key" not in name]
    present = [name for name in present if re.fullmatch(r"op_(host|kernel)/[\w.-]+", name)]
    return ExamFiles(folder.relative(host), next((n for n in present if n in included), next(iter(present), named[1])))


def _with_formula(spec: Spec, request: Request) -> Spec:
    if request.formula is not None:
        return revalidated(attach_formula(spec, request.formula, "--formula"), "--formula")
    asked, own = catalogue.find(request.name), catalogue.find(spec.op)
    if asked and own and asked != own:
        raise InputError.at(
            "NAME", _("the package's operator is {0}, not {1}. Give {2}.", spec.op, asked.name, own.name)
        )
    if spec.formula is not None:
        return spec
    guessed = attach_catalogue(spec.model_copy(update={"op": request.name}) if asked else spec)
    if guessed is None:
        raise InputError.at(
            "NAME", _("no catalogue entry fits the tensors of {0}. Give its maths with --formula.", spec.op)
        )
    return revalidated(guessed.model_copy(update={"op": spec.op}))


def read_package(folder: Folder, request: Request, op: str | None) -> tuple[Spec, ExamFiles, list[str]]:
    """The spec, the files to write, and notes. The OpDef is read as text, since its blanks may not compile."""
    given = {"--dtype": request.dtypes, "--inputs": request.inputs, "--attr": request.attrs, "--tiling": request.tiling}
    if flag := next((flag for flag, value in given.items() if value), None):
        raise InputError.at(flag, _("the package decides this. Leave the flag out."))
    host = _host_file(folder, op or request.name)
    document = read_opdef(host)
    files = _files(folder, host, document.data["op"])
    built = {chip.soc.name: file for file, _, names in folder.socs_built() for n in names if (chip := find_chip(n))}
    named = [chip.soc.name for name in document.data["socs"] if (chip := find_chip(name))]
    style = "macro" if files.tiling.startswith("op_host") else "struct"
    declared = replace(document, data=document.data | {"socs": named or list(built) or ["ascend910b"]})
    spec = validate(overridden(declared, replace(request, formula=None, tiling=style)))
    own = (stored for name, stored in stored_specs(folder.root).items() if not name.startswith(STATE_FOLDER))
    if stored := next((stored for stored in own if stored.op == spec.op), None):  # opgen wrote the whole project
        spec = stored.model_copy(update={"socs": spec.socs} if request.socs else {})
    socs = [entry.name for entry in spec.socs]
    notes = [
        _("{0} builds for {1}, which AddConfig does not name. Make them agree.", file, soc)
        for soc, file in built.items()
        if soc not in socs
    ]
    return _with_formula(spec, request), files, notes
