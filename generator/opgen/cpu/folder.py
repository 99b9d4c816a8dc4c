"""Where an operator folder keeps its sources, and which SoCs its build files name."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from opgen.base.errors import InputError
from opgen.cxx.outline import line_at
from opgen.i18n import _
from opgen.targets.socs import Soc

_NOT_PROJECTS = {"build", "build_out", "tests", "examples", "cmake", "scripts", "op_host", "op_kernel"}
_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*["<]([^">\r\n]+)[">]', re.MULTILINE)
_REPOSITORY_SOURCE = re.compile(r".*_(def|tiling|infershape).*\.cpp")
_ARCH_FOLDERS = {"arch20": 2002, "arch22": 2201, "arch32": 2201, "arch35": 3510}


@dataclass(frozen=True)
class Folder:
    root: Path

    @classmethod
    def find(cls, path: Path) -> Folder:
        """The folder itself, or the one project inside it, as in an exam package."""
        if not path.is_dir():
            raise InputError.at(path, _("there is no such folder. Give the folder that holds op_host and op_kernel."))
        level = [path]
        for _depth in range(3):
            found = [folder for folder in level if (folder / "op_host").is_dir()]
            if len(found) == 1:
                return cls(found[0].absolute())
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

    def host_sources(self, npu_arch: int | None = None) -> list[Path]:
        """Without an architecture, those of the first that has any."""
        host = self.root / "op_host"
        sources = sorted(path for path in host.iterdir() if path.suffix in (".cpp", ".cc") and path.name[0] != ".")
        if not self.in_repository:
            return sources
        arch = [name for name, number in _ARCH_FOLDERS.items() if npu_arch in (None, number) and (host / name).is_dir()]
        sources += sorted((host / arch[0]).glob("*.cpp")) if arch else []
        graph = sorted((self.root / "op_graph").glob("*_graph_infer.cpp"))
        return [path for path in sources if _REPOSITORY_SOURCE.fullmatch(path.name)] + graph

    def kernel_source(self, name: str, npu_arch: int) -> Path | None:
        archs = [arch for arch, number in _ARCH_FOLDERS.items() if number == npu_arch]
        names = [*(f"{name}_{arch}.cpp" for arch in archs), f"{name}.cpp", *(f"{arch}/{name}.cpp" for arch in archs)]
        return next((path for file in names if (path := self.root / "op_kernel" / file).is_file()), None)

    def closure(self, sources: list[Path], search: list[Path]) -> dict[str, bytes]:
        """The sources and every local file that they may include, by a scan that needs no compiler."""
        found: dict[str, bytes] = {}
        todo = list(sources)
        while todo:
            path = todo.pop()
            name = self.relative(path)
            if name not in found:
                found[name] = path.read_bytes()
                wanted = (os.fsdecode(match) for match in _INCLUDE.findall(found[name]))
                todo += [
                    p for header in wanted for folder in (path.parent, *search) if os.path.isfile(p := folder / header)
                ]
        return found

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
