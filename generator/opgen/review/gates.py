"""The review gates of ops-math and ops-nn that need no toolkit, apart from those of the README."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from opgen.base.files import MAX_FILE_BYTES, read_source
from opgen.cpu.findings import Finding, finding
from opgen.cpu.folder import Folder
from opgen.cxx.naming import snake_case
from opgen.cxx.outline import line_at, without_comments
from opgen.i18n import _
from opgen.repository.checkout import Checkout
from opgen.repository.formatting import CPP_SUFFIXES, formatted
from opgen.review import readme

_WITH_HEADER = (*CPP_SUFFIXES, ".cmake", ".py", ".sh", "CMakeLists.txt")
_TEXT = (*_WITH_HEADER, ".md", ".json", ".ini")
_NOT_COMMITTED = ("build", "build_out", "__pycache__")
_STANDARD_FILES = """CMakeLists.txt README.md tests/ut op_host/**/{0}_def.cpp op_host/**/{0}_tiling*.cpp
    op_kernel/**/{0}*.cpp op_kernel/**/{0}*.h op_kernel/**/{0}_tiling_data.h op_kernel/**/{0}_tiling_key.h"""
_BUILT = ("CMakeLists.txt", "_def.cpp", "_proto.h")
_GRAPH_FILES = "CMakeLists.txt README.md tests/ut op_graph/{0}_proto.h op_host/{0}_infershape.cpp"


def is_reviewed(folder: Folder) -> bool:
    """Whether the folder is meant for one of the repositories."""
    cmake = folder.root / "CMakeLists.txt"
    standalone = folder.graph_only and not cmake.is_file() and (folder.root / "examples/CMakeLists.txt").is_file()
    return (folder.in_repository and not standalone) or (cmake.is_file() and "modules_sources" in read_source(cmake))


class Review:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.root, self.checkout = folder, folder.root, Checkout.around(folder.root)
        self.definition = next(iter(sorted(self.root.glob("op_host/*_def*.cpp"))), None)
        named = self.definition or next(iter(sorted(self.root.glob("op_graph/*_proto.h"))), None)
        self.stem = re.sub(r"_def.*|_proto$", "", named.stem) if named else snake_case(self.root.resolve().name)

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The text files that a commit would hold."""
        found = []
        for place, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_COMMITTED)
            found += [Path(place, name) for name in sorted(names) if name.endswith(_TEXT)]
        small = (path for path in found if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES)
        return {self.folder.relative(path): path.read_bytes() for path in small}

    @property
    def gates(self) -> dict[str, Callable[[], Iterator[Finding]]]:
        return {
            _("required files"): self.required_files,
            _("licence header"): self.licence,
            "formatting": self.formatting,
            _("white space"): self.white_space,
            _("README sections"): lambda: readme.sections(self.root),
            "links": lambda: readme.links(self.root, self.files, self.checkout is not None),
            _("README against OpDef"): lambda: readme.against_opdef(self.root, self.definition),
            _("lines that the build greps"): self.grepped_lines,
        }

    def required_files(self) -> Iterator[Finding]:
        for pattern in (_GRAPH_FILES if self.folder.graph_only else _STANDARD_FILES).format(self.stem).split():
            loose = self.root.glob(pattern)
            if not any(path for path in loose if not (pattern.endswith("*.h") and "_tiling_" in path.name)):
                name = pattern.replace("**/", "").replace("*", "")
                yield finding("missing-file" if name.endswith(_BUILT) else "unusual-files", name, file=name)
        if self.checkout and self.root.resolve().name != self.stem:
            yield finding("folder-name", self.stem)

    def licence(self) -> Iterator[Finding]:
        bare = 0
        notice = self.checkout.notice if self.checkout else ()
        for name in (name for name in self.files if name.endswith(_WITH_HEADER) and self.files[name].strip()):
            opening = re.match(
                r"(?:\s*(?:/\*(?s:.*?)\*/|//.*|#(?!\s*(?:include|if|define|pragma)).*))*", self.text(name)
            )
            words = " ".join(re.sub(r"(?m)^\s*(/?\*+|#+|//+)", "", opening[0] if opening else "").split())
            lacking = [] if re.search(r"Copyright \([cC]\) \d{4}\S* \S", words) else [_("the copyright line")]
            lacking += [line for line in notice if " ".join(line.split()) not in words]
            bare += bool(lacking)
            if lacking and self.checkout:
                yield finding("no-header", lacking[0], file=name, line=1)
        if bare and not self.checkout:
            yield finding("header-to-come", bare)

    def text(self, name: str) -> str:
        return read_source(self.root / name)

    def formatting(self) -> Iterator[Finding]:
        for name, data in formatted(self.files, self.checkout, settle=False).items():
            if data != self.files[name]:
                line = len(os.path.commonprefix([data.splitlines(True), self.files[name].splitlines(True)])) + 1
                tool = "ruff format" if name.endswith(".py") else "clang-format 18.1.8"
                yield finding("unformatted", tool, file=name, line=line)

    def white_space(self) -> Iterator[Finding]:
        for name in self.files:
            text = self.text(name)
            for rule, pattern in (("trailing-space", r"(?m)[ \t]$"), ("conflict-marker", r"(?m)^(<{7}|>{7}) ")):
                if match := re.search(pattern, text):
                    yield finding(rule, file=name, line=line_at(text, match.start()))
            if text and (not text.endswith("\n") or text.endswith("\n\n")):
                yield finding("final-newline", file=name, line=line_at(text, len(text.rstrip("\n"))))

    def grepped_lines(self) -> Iterator[Finding]:
        if self.definition is None:
            return
        for name in ("CMakeLists.txt", "op_host/CMakeLists.txt"):
            text = re.sub(r"#.*", "", self.text(name)) if name in self.files else ""
            if (named := re.search(r"\bOPTYPE\s+([^)]*)", text)) and self.stem not in named[1].split():
                yield finding("optype", self.stem, file=name, line=line_at(text, named.start()))
        if any(self.root.glob("op_host/config/*/*_binary.json")):  # it replaces both greps
            return
        name, text = self.folder.relative(self.definition), read_source(self.definition)
        code = without_comments(text)
        adding = [number for number, line in enumerate(text.split("\n"), 1) if "OP_ADD" in line]
        if len(adding) != 1 or not re.search(r"OP_ADD\(\w+[,)]", code):
            yield finding("op-add-lines", len(adding), file=name, line=next(iter(adding), 0))
        for call in re.finditer(r"\bAddConfig\b", code):
            if not re.match(r'\.AddConfig\("\w+"', code[call.start() - 1 : call.end() + 40]):
                yield finding("add-config-line", file=name, line=line_at(code, call.start()))
        for call in re.finditer(r'\.AddConfig\("(\w+)"', text):
            if call[0] not in code:
                yield finding("add-config-comment", call[1], file=name, line=line_at(text, call.start()))
