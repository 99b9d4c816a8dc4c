"""Builds an operator folder's host code, and learns its operators by running it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.base.errors import CannotJudge, InputError
from opgen.cpu import request
from opgen.cpu.cache import cached
from opgen.cpu.coverage import Notes, counting_flags
from opgen.cpu.definition import Definition, read_definition
from opgen.cpu.dependencies import dependencies
from opgen.cpu.diagnostics import first_error
from opgen.cpu.findings import Faulty, Finding, finding
from opgen.cpu.folder import Folder
from opgen.cpu.includes import in_folders, scan
from opgen.cpu.real import stand_ins
from opgen.cpu.runtime import include_folder, model_version, runtime_folder
from opgen.cpu.toolchain import SHARED, compiler, debug_flags
from opgen.i18n import _
from opgen.targets.socs import SOCS


@dataclass(frozen=True)
class Host:
    library: Path
    operators: tuple[Definition, ...]
    tiling_classes: dict[str, Any]  # macro-style tiling data, by the name that it is registered for
    notes: Notes = ()


def compile_object(
    folder: Folder, source: Path, flags: list[object], search: list[Path], sides: Sequence[str] = ()
) -> Path:
    """`search` holds the folder's own include directories. `sides` says whose real headers get a stand-in."""
    # They come last, so that the model's stand-ins win over a repository's own wrappers of CANN headers.
    flags = [*flags, "-fPIC", "-w", "-fdiagnostics-color=never", *(f"-idirafter{folder.relative(p)}" for p in search)]
    flags += [*stand_ins(scan([source], in_folders(search)).unfound, sides)]
    read = dependencies(folder, source, flags)

    def make(out: Path) -> None:
        result = compiler().run(
            [
                *flags,
                *debug_flags(folder.root, folder.debug),
                "-c",
                folder.relative(source),
                "-o",
                out / f"{source.stem}.o",
            ],
            cwd=folder.root,
        )
        if result.returncode != 0:
            raise Faulty(first_error(result.stderr, folder.root, sides or ("host", "kernel")))
        if saved := [name for name, data in read.own.items() if (folder.root / name).read_bytes() != data]:
            raise CannotJudge(_("{0} was saved while it was being compiled. Run this again.", saved[0]))

    return cached("object", [model_version(), flags, read, source.stem, folder.debug], make) / f"{source.stem}.o"


def link(kind: str, arguments: list[object]) -> Path:
    """The objects' paths hold their content's hash, so the arguments are a key."""

    def make(out: Path) -> None:
        result = compiler().run([*arguments, "-pthread", "-o", out / kind])
        if result.returncode != 0:
            raise Faulty(first_error(result.stderr, out, ("host", "kernel")))

    return cached(kind, [model_version(), arguments], make) / kind


def _unless_built_elsewhere(found: Finding, folder: Folder, sources: list[Path]) -> Finding:
    """A function that a checkout's shared header declares is in a library that only the whole checkout builds."""
    if found.rule != "does-not-load" or folder.repository is None:
        return found
    symbol = found.details[0].rpartition(" ")[2]
    names = [symbol[size.end() :][: int(size[0])] for size in re.finditer(r"(?<!\d)\d{1,2}", symbol)] or [symbol]
    files = scan(sources, in_folders(folder.host_search)).files
    own = b" ".join(data for path, data in files.items() if folder.root in path.parents and path.suffix == ".h")
    declared_here = all(name.encode() in own for name in names[:3] if name not in ("gert", "ge"))
    return found if declared_here else finding("not-modelled", _("the library that has {0}", symbol))


def build_host(folder: Folder, npu_arch: int | None = None) -> Host:
    if folder.root.name.endswith("common") and not any(folder.root.glob("op_kernel/*.cpp")):
        raise InputError.at(folder.root, _("this holds code that operators share. Give the folder of one of them."))
    sources = folder.host_sources(npu_arch)
    if not sources:
        raise Faulty(finding("no-operator"))
    # The toolkit compiles a standalone project's host code as C++11, and the repositories theirs as C++17.
    flags: list[object] = ["-std=c++17" if folder.in_repository else "-std=c++11", "-isystem", include_folder("host")]
    flags += [f"-D{define}" for define in folder.flags(for_kernel=False).defines] + counting_flags()
    with ThreadPoolExecutor() as pool:
        runtime = pool.submit(runtime_folder)
        objects = list(
            pool.map(lambda source: compile_object(folder, source, flags, folder.host_search, ["host"]), sources)
        )
        runtime.result()
    library = link("host", [*SHARED, *counting_flags(), *objects])
    reply = request.describe(library, next(iter(SOCS.values())).chip())
    if reply.findings:
        raise Faulty(*(_unless_built_elsewhere(found, folder, sources) for found in reply.findings))
    operators = [read_definition({**row, "file": os.path.normpath(row["file"])}) for row in reply.rows if "op" in row]
    if not operators and not folder.graph_only:
        raise Faulty(finding("no-operator", file=folder.relative(sources[0])))
    classes = {row["tiling_of"]: row["struct"] for row in reply.rows if "tiling_of" in row}
    return Host(library, tuple(operators), classes, tuple(path.with_suffix(".gcno") for path in objects))
