"""Where an operator folder keeps its sources, and which SoCs its build files name."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from opgen.base.errors import InputError
from opgen.base.files import read_source
from opgen.cpu import cmake
from opgen.cpu.build_flags import BuildFlags
from opgen.cpu.includes import in_folders, scan
from opgen.cxx.naming import pascal_case
from opgen.cxx.outline import line_at
from opgen.i18n import _
from opgen.targets.socs import Soc, find_chip

_NOT_PROJECTS = {"build", "build_out", "tests", "examples", "cmake", "scripts", "op_host", "op_kernel"}
_REPOSITORY_SOURCE = re.compile(r".*_(def|tiling|infershape).*\.cpp")
_ARCH_FOLDERS = {"arch20": 2002, "arch22": 2201, "arch32": 2201, "arch35": 3510}


def arch_named(path: str) -> int | None:
    """The architecture that a file is for, if its name or its folder's says so."""
    return next((number for name, number in _ARCH_FOLDERS.items() if name in path), None)


@dataclass(frozen=True)
class Folder:
    root: Path
    given: BuildFlags = field(default_factory=BuildFlags)  # by the user, on top of its own
    debug: bool = False

    @classmethod
    def find(cls, path: Path) -> Folder:
        """The folder itself, or the one project inside it, as in an exam package."""
        if not path.is_dir():
            raise InputError.at(path, _("there is no such folder. Give the folder that holds op_host and op_kernel."))
        level = [path]
        for _depth in range(3):
            found = [folder for folder in level if (folder / "op_host").is_dir()]
            if len(found) == 1:
                return cls(found[0].resolve())
            if found:
                names = ", ".join(str(folder) for folder in found[:5])
                raise InputError.at(
                    path, _("this holds {0} operator folders ({1}). Give one of them.", len(found), names)
                )
            children = (child for folder in level for child in sorted(folder.iterdir()))
            level = [
                c
                for c in children
                if c.name not in _NOT_PROJECTS and c.name[0] != "." and c.is_dir() and os.access(c, os.R_OK)
            ]
        raise InputError.at(
            path, _("there is no op_host folder here. Give the folder that holds op_host and op_kernel.")
        )

    @property
    def in_repository(self) -> bool:
        """Whether it has the layout of ops-math and ops-nn, whose host code is C++17 and split by file name."""
        return any((self.root / "op_host").glob("*_def*.cpp")) or self.graph_only

    @property
    def graph_only(self) -> bool:
        """It has a proto and InferShape, and no OpDef or kernel."""
        host = [path.name for path in (self.root / "op_host").glob("*.cpp")]
        only_infers = bool(host) and all("_infershape" in name for name in host)
        return (
            only_infers and any((self.root / "op_graph").glob("*_proto.h")) and not (self.root / "op_kernel").exists()
        )

    @staticmethod
    def archs(soc: Soc) -> list[str]:
        """The subfolders that hold this SoC's files, after the folder itself."""
        return ["", *(name for name, number in _ARCH_FOLDERS.items() if number == soc.npu_arch)]

    @cached_property
    def repository(self) -> Path | None:
        """The root of the checkout that it lies in."""
        above = list(self.root.parents)[:5] if self.in_repository else []
        return next(
            (top for top in above if (top / "cmake/variables.cmake").is_file() or (top / "common/inc").is_dir()), None
        )

    def neighbours(self, name: str) -> list[Path]:
        """The checkout's folders of this name, the nearest first."""
        top = self.repository
        places = [self.root.parent, *(sorted(top.glob("[!.]*/")) + sorted(top.glob("experimental/*/")) if top else ())]
        return [
            place / name for place in dict.fromkeys(places) if re.fullmatch(r"\w+", name) and (place / name).is_dir()
        ]

    @cached_property
    def commands(self) -> list[cmake.Command]:
        return cmake.commands(self.root)

    def flags(self, for_kernel: bool) -> BuildFlags:
        return self.given.over(cmake.flags_of([c for c in self.commands if cmake.is_for_kernels(c) == for_kernel]))

    @cached_property
    def host_search(self) -> list[Path]:
        search = [self.root / "op_host", *self.flags(for_kernel=False).includes]
        if self.in_repository:  # its build has the repository's root, the category and the operator on the path
            search += [self.root, self.root / "op_kernel", *list(self.root.parents)[:3]]
        if top := self.repository:
            search += [
                top,
                top / "common/inc",
                top / "common/inc/op_host",
                *(d / "op_host" for d in self._dependencies),
            ]
        return list(dict.fromkeys(search))

    @cached_property
    def _dependencies(self) -> list[Path]:
        names = (name for command in self.commands for name in command.after("DEPENDENCIES"))
        return [found for name in names for found in self.neighbours(name)[:1] if found != self.root]

    def _tiling_folder(self, npu_arch: int | None) -> str:
        """TILING_DIR lists one for each COMPUTE_UNIT."""
        named: list[tuple[str, int | None]] = []
        for command in self.commands:
            chips = (find_chip(unit) for unit in command.after("COMPUTE_UNIT"))
            named += [
                (name, chip.soc.npu_arch)
                for name, chip in zip(command.after("TILING_DIR"), chips, strict=False)
                if chip
            ]
        usual = [(name, arch) for name, arch in _ARCH_FOLDERS.items() if (self.root / "op_host" / name).is_dir()]
        choices = sorted(named + usual, key=lambda pair: pair[1] or 0)
        if npu_arch is None:  # a build may name a folder that is not there
            homes = (self.root, *self._dependencies)
            choices = [pair for pair in choices if any((home / "op_host" / pair[0]).is_dir() for home in homes)]
        return next((name for name, arch in choices if npu_arch in (None, arch)), "")

    def _borrowed(self, own: list[Path], tiling_folder: str) -> list[Path]:
        """Of the rest of a checkout: what a dependency registers for this operator, and the code of shared headers."""
        op = re.compile(rf"\(\s*{pascal_case(self.root.name)}\s*[,)]", re.IGNORECASE)
        shared = (
            p for d in self._dependencies for sub in {"", tiling_folder} for p in (d / "op_host" / sub).glob("*.cpp")
        )
        found = sorted(p for p in shared if "_def" not in p.name and op.search(read_source(p)))
        while True:
            headers = [p for p in scan(own + found, in_folders(self.host_search)).files if self.root not in p.parents]
            twins = (path.with_suffix(".cpp") for path in headers if "op_kernel" not in path.parts)
            if not (more := sorted({path for path in twins if path.is_file()} - {*found})):
                return found
            found += more

    def host_sources(self, npu_arch: int | None = None) -> list[Path]:
        """Without an architecture, those of the first that has any."""
        host = self.root / "op_host"
        every = sorted(p for p in host.rglob("[!.]*") if p.suffix in (".cpp", ".cc") and p.is_file())
        if not self.in_repository:
            words = [word for c in self.commands if c.folder == host or c.name == "file" for word in c.words]
            named = {part for word in words for part in re.split("/", word)}
            return [
                p for p in every if p.parent == host or "GLOB_RECURSE" in named or p.relative_to(host).parts[0] in named
            ]
        tiling = self._tiling_folder(npu_arch)
        own = [p for p in every if p.parent in (host, host / tiling) and _REPOSITORY_SOURCE.fullmatch(p.name)]
        own += [p for p in every if host / "op_tiling" in p.parents and p not in own]
        own += sorted((self.root / "op_graph").glob("*_graph_infer.cpp"))
        return own + (self._borrowed(own, tiling) if self.repository else [])

    def kernel_source(self, name: str, soc: Soc) -> Path | None:
        kernels, archs = self.root / "op_kernel", self.archs(soc)[1:]
        own = (command for command in self.commands if cmake.is_for_soc(command, soc))
        names = [f"{file.removesuffix('.cpp')}.cpp" for command in own for file in command.after("KERNEL_SRC")]
        names += [*(f"{name}_{arch}.cpp" for arch in archs), f"{name}.cpp", *(f"{arch}/{name}.cpp" for arch in archs)]
        folders = [word for command in self.commands for word in command.after("KERNEL_DIR")]
        names += [f"{folder}/{name}.cpp" for folder in folders]
        return next((Path(os.path.normpath(kernels / file)) for file in names if (kernels / file).is_file()), None)

    def relative(self, path: Path | str) -> str:
        return Path(os.path.relpath(self.root / path, self.root)).as_posix()

    def socs_built(self) -> list[tuple[str, int, list[str]]]:
        """Each build file that sets ASCEND_COMPUTE_UNIT, with the line and the SoCs."""
        patterns = {
            "CMakePresets.json": r'"ASCEND_COMPUTE_UNIT"\s*:\s*(?:\{[^}]*?"value"\s*:\s*)?"([^"]*)"',
            "CMakeLists.txt": r'(?mi)^\s*set\s*\(\s*ASCEND_COMPUTE_UNIT\s+"?([\w; ]+?)"?\s*(?:CACHE|\))',
            "build.sh": r'(?m)^socs="([\w;]+)"',
        }
        found = []
        for name, pattern in patterns.items():
            path = self.root / name
            text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
            if match := re.search(pattern, text):
                found.append((name, line_at(text, match.start(1)), re.findall(r"[\w-]+", match[1].lower())))
        return found
