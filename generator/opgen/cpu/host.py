"""Builds an operator folder's host code, and learns its operators by running it."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgen.base.errors import CannotJudge
from opgen.cpu import request
from opgen.cpu.cache import cached
from opgen.cpu.definition import Definition, read_definition
from opgen.cpu.dependencies import dependencies
from opgen.cpu.diagnostics import first_error
from opgen.cpu.findings import Faulty, finding
from opgen.cpu.folder import Folder
from opgen.cpu.runtime import include_folder, model_version, runtime_folder
from opgen.cpu.toolchain import SHARED, compiler
from opgen.i18n import _
from opgen.targets.socs import SOCS


@dataclass(frozen=True)
class Host:
    library: Path
    operators: tuple[Definition, ...]
    tiling_classes: dict[str, Any]  # macro-style tiling data, by the name that it is registered for


def compile_object(folder: Folder, source: Path, flags: list[object], search: list[Path]) -> Path:
    """`search` holds the folder's own include directories."""
    # They come last, so that the model's stand-ins win over a repository's own wrappers of CANN headers.
    flags = [*flags, "-fPIC", "-w", "-fdiagnostics-color=never", *(f"-idirafter{folder.relative(p)}" for p in search)]

    read = dependencies(folder, source, flags)

    def make(out: Path) -> None:
        result = compiler().run([*flags, "-c", folder.relative(source), "-o", out / "object.o"], cwd=folder.root)
        if result.returncode != 0:
            raise Faulty(first_error(result.stderr, folder.root))
        if saved := [name for name, data in read.own.items() if (folder.root / name).read_bytes() != data]:
            raise CannotJudge(_("{0} was saved while it was being compiled. Run this again.", saved[0]))

    return cached("object", [model_version(), flags, read], make) / "object.o"


def link(kind: str, arguments: list[object]) -> Path:
    """The objects' paths hold their content's hash, so the arguments are a key."""

    def make(out: Path) -> None:
        result = compiler().run([*arguments, "-pthread", "-o", out / kind])
        if result.returncode != 0:
            raise Faulty(first_error(result.stderr, out))

    return cached(kind, [model_version(), arguments], make) / kind


def build_host(folder: Folder, npu_arch: int | None = None) -> Host:
    sources = folder.host_sources(npu_arch)
    if not sources:
        raise Faulty(finding("no-operator"))
    # The toolkit compiles a standalone project's host code as C++11, and the repositories theirs as C++17.
    flags: list[object] = ["-std=c++17" if folder.in_repository else "-std=c++11", "-isystem", include_folder("host")]
    search = [folder.root / "op_host"]
    if folder.in_repository:  # its build has the repository's root, the category and the operator on the path
        search += [folder.root, folder.root / "op_kernel", *list(folder.root.parents)[:3]]
        search.append(search[-1] / "common/inc")
    with ThreadPoolExecutor() as pool:
        runtime = pool.submit(runtime_folder)
        objects = list(pool.map(lambda source: compile_object(folder, source, flags, search), sources))
        runtime.result()
    library = link("host", [*SHARED, *objects])
    reply = request.describe(library, next(iter(SOCS.values())).chip())
    if reply.findings:
        raise Faulty(*reply.findings)
    operators = [read_definition({**row, "file": os.path.normpath(row["file"])}) for row in reply.rows if "op" in row]
    if not operators and not folder.graph_only:
        raise Faulty(finding("no-operator", file=folder.relative(sources[0])))
    return Host(
        library, tuple(operators), {row["tiling_of"]: row["struct"] for row in reply.rows if "tiling_of" in row}
    )
