"""A checkout of ops-math or ops-nn: which one it is, and what it asks of a new folder."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opgen.base.errors import InputError, suggest
from opgen.base.files import read_text
from opgen.i18n import _
from opgen.targets.repositories import REPOSITORIES, Repository


@dataclass(frozen=True)
class Checkout:
    root: Path
    repository: Repository

    @classmethod
    def at(cls, path: Path) -> Checkout | None:
        if not ((path / "experimental").is_dir() and (path / "CMakeLists.txt").is_file()):
            return None
        named = re.search(r"(?im)^\s*set\s*\(\s*PKG_NAME\s+\"?(\w+)", read_text(path / "CMakeLists.txt"))
        return next((cls(path, r) for r in REPOSITORIES.values() if named and named[1] == r.package), None)

    @classmethod
    def around(cls, folder: Path) -> Checkout | None:
        """The one that holds this operator folder."""
        return next((found for parent in folder.resolve().parents[:4] if (found := cls.at(parent))), None)

    @cached_property
    def notice(self) -> tuple[str, ...]:
        """The lines that its licence check wants after the copyright line."""
        path = self.root / "OAT.xml"
        # An XML parser would join the attribute's lines.
        found = re.search(r'<licensetext\s+name\s*=\s*"([^"]*)"', read_text(path)) if path.is_file() else None
        if found is None:
            raise InputError.at(path, _("the licence notice (licensetext) is missing. Restore the file from git."))
        return tuple(line.strip() for line in html.unescape(found[1]).splitlines() if line.strip())

    @property
    def clang_format(self) -> Path | None:
        return path if (path := self.root / ".clang-format").is_file() else None

    def place_for(self, stem: str, category: str | None, replacing: bool) -> Path:
        """Where a new operator goes. Its name must be new in every category, since the build finds it by name."""
        experimental = self.root / "experimental"
        categories = [path.name for path in sorted(experimental.iterdir()) if path.is_dir()]
        chosen = (category or "").strip(" /").lower()
        if chosen not in categories:
            asked = (
                _("{0} has no category '{1}'.", self.repository.name, category) if category else _("name the category.")
            )
            raise InputError.at("--category", asked + " " + suggest(chosen, categories))
        folder = experimental / chosen / stem
        for other in sorted(experimental.glob(f"*/{stem}")):
            if other != folder or not replacing:
                own = _(" `opgen update` regenerates it.") if (other / "opgen.yaml").is_file() else ""
                raise InputError.at(
                    other, _("this operator is already there. Choose another name, as {0}_v2.{1}", stem, own)
                )
        return folder

    def built_in(self, stem: str) -> Path | None:
        """An operator of this name outside experimental/."""
        return next((path for path in sorted(self.root.glob(f"*/{stem}")) if (path / "op_host").is_dir()), None)
