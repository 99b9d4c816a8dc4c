"""What shapes a folder besides its specs. `.opgen/generated.json` keeps it for `opgen update`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from opgen.base.errors import InputError
from opgen.i18n import _
from opgen.repository.checkout import Checkout
from opgen.storage.record import RECORD
from opgen.targets.repositories import REPOSITORIES, Repository

LAYOUTS = ("project", "asc", *REPOSITORIES)
DEFAULT_HOLDER = "Huawei Technologies Co., Ltd."


class ExamFiles(NamedTuple):
    """The paths that a package gives two of its three files. The kernel's follows from the op type."""

    host: str
    tiling: str


@dataclass(frozen=True)
class Style:
    plugins: Mapping[str, str] = field(default_factory=dict)  # tf or onnx, by op type
    templates: Path | None = None
    build_files: bool = True
    layout: str = "project"
    torch: bool = False
    copyright: str = ""  # the year and the holder
    checkout: Checkout | None = None  # found anew each time, since a folder may move into one
    lang: str = "en"
    other_langs: Mapping[str, str] = field(default_factory=dict)  # by op type, for those added in another language
    blanks: tuple[str, ...] = ()
    packages: Mapping[str, ExamFiles] = field(default_factory=dict)  # by op type, where only those files are written
    elementwise: tuple[str, ...] = ()  # spec files whose skeleton is elementwise although they do not say so

    @property
    def repository(self) -> Repository | None:
        return REPOSITORIES.get(self.layout)

    def of(self, op: str) -> Style:
        return replace(self, lang=self.other_langs.get(op, self.lang))

    def with_operator(self, op: str, plugin: str | None, lang: str | None) -> Style:
        plugins = {other: name for other, name in {**self.plugins, op: plugin}.items() if name}
        langs = {**self.other_langs, op: lang or self.of(op).lang}
        return replace(self, plugins=plugins, other_langs={op: own for op, own in langs.items() if own != self.lang})

    def recorded(self) -> dict[str, Any]:
        return {
            "layout": self.layout,
            "plugins": self.plugins,
            "templates": bool(self.templates),
            "build_files": self.build_files,
            "torch": self.torch,
            "copyright": self.copyright,
            "lang": self.lang,
            **({"other_langs": self.other_langs} if self.other_langs else {}),
            "blanks": list(self.blanks),
            "packages": {op: list(files) for op, files in self.packages.items()},
            **({"elementwise": list(self.elementwise)} if self.elementwise else {}),
        }

    @classmethod
    def from_record(cls, options: Mapping[str, Any], root: Path, templates: Path | None) -> Style:
        # A pack is code, so a folder from someone else must not be able to name one.
        if options.get("templates") and templates is None:
            raise InputError.at("--templates", _("this folder was written with a template pack. Give it again."))
        if (layout := options.get("layout", "project")) not in LAYOUTS:
            raise InputError.at(root, _("this opgen does not know the folder's layout, {0}. Upgrade opgen.", layout))
        plugins, packages, blanks = (options.get(key) or {} for key in ("plugins", "packages", "blanks"))
        try:
            plugins, packages = dict(plugins), {op: ExamFiles(*files) for op, files in dict(packages).items()}
            sound = all(
                re.fullmatch(r"op_(host|kernel)/[\w.-]+", path) for files in packages.values() for path in files
            )
            names, langs = tuple(map(str, blanks)), dict(options.get("other_langs") or {})
            elementwise = tuple(map(str, options.get("elementwise") or ()))
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise InputError.at(root / RECORD, _("this is damaged. Restore it from version control."))
        return cls(
            plugins={op: name for op, name in plugins.items() if name in ("tf", "onnx")},
            templates=templates,
            build_files=bool(options.get("build_files", True)),
            layout=layout,
            torch=bool(options.get("torch")),
            copyright=str(options.get("copyright", "")),
            checkout=Checkout.around(root) if layout in REPOSITORIES else None,
            lang="zh" if options.get("lang") == "zh" else "en",
            other_langs={op: lang for op, lang in langs.items() if lang in ("en", "zh")},
            blanks=names,
            packages=packages,
            elementwise=elementwise,
        )
