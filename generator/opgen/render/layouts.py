"""Which files a layout has, and what their templates see."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opgen import cpp, naming
from opgen.errors import InputError
from opgen.lowering.plan import make_plan
from opgen.render.engine import File, render
from opgen.render.example import Example
from opgen.render.host import HostView
from opgen.render.kernel import KernelView
from opgen.render.record import STATE_FOLDER
from opgen.render.reduction import ReductionView
from opgen.spec.binding import formula_of
from opgen.spec.load import dump
from opgen.spec.model import Spec
from opgen.spec.schema import SCHEMA
from opgen.spec.signature import Signature
from opgen.targets.dtypes import DTYPES

SPEC_FILE = "opgen.yaml"
SCHEMA_FILE = f"{STATE_FOLDER}/schema.json"


@dataclass(frozen=True)
class Style:
    """What shapes a folder besides its specs."""

    plugins: Mapping[str, str] = field(default_factory=dict)  # tf or onnx, by op type
    templates: Path | None = None
    build_files: bool = True

    def recorded(self) -> dict[str, Any]:
        return {
            "layout": "project",
            "plugins": self.plugins,
            "templates": bool(self.templates),
            "build_files": self.build_files,
        }

    @classmethod
    def from_record(cls, options: Mapping[str, Any], templates: Path | None) -> Style:
        # A pack is code, so a folder from someone else must not be able to name one.
        if options.get("templates") and templates is None:
            raise InputError.at("--templates", "this folder was written with a template pack. Give it again.")
        plugins = options.get("plugins")
        known = (
            {op: name for op, name in plugins.items() if name in ("tf", "onnx")} if isinstance(plugins, dict) else {}
        )
        return cls(known, templates, bool(options.get("build_files", True)))


def markdown_text(text: str) -> str:
    """One line that Markdown shows as it is."""
    escaped = re.sub(r"[\\`*_\[\]|$~#]|^[-+=]", r"\\\g<0>", " ".join(text.split()))
    return html.escape(escaped, quote=False)


def context_for(spec: Spec) -> dict[str, Any]:
    kernel = KernelView(spec, make_plan(spec))
    reduction = ReductionView(kernel) if kernel.plan.courses else None
    return {
        "spec": spec,
        "plan": kernel.plan,
        "kernel": kernel,
        "reduction": reduction,
        "host": HostView(kernel, reduction),
        "signature": Signature(spec),
        "example": Example(spec),
        "formula": [statement.text for statement in formula_of(spec).statements] if spec.formula else [],
        "stem": naming.snake_case(spec.op),
        "tiling_type": f"{spec.op}TilingData",
        "dtypes": DTYPES,
        "names": naming,
        "cpp": cpp,
        "markdown_text": markdown_text,
    }


def _operator_files(spec: Spec, plugin: str | None, first: bool) -> dict[str, str]:
    stem = naming.snake_case(spec.op)
    tiling_folder = "op_host" if spec.tiling.style == "macro" else "op_kernel"
    plugin_file = f"framework/{plugin}_plugin/{'tensorflow_' if plugin == 'tf' else ''}{stem}_plugin.cc"
    return {
        f"{tiling_folder}/{stem}_tiling.h": f"{tiling_folder}/tiling.h.j2",
        f"op_host/{stem}.cpp": "op_host/host.cpp.j2",
        f"op_kernel/{stem}.cpp": "op_kernel/kernel.cpp.j2",
        f"op_graph/{stem}_proto.h": "op_graph/proto.h.j2",
        f"examples/test_aclnn_{stem}.cpp": "examples/test_aclnn.cpp.j2",
        f"examples/test_geir_{stem}.cpp": "examples/test_geir.cpp.j2",
        **({plugin_file: f"framework/{plugin}_plugin.cc.j2"} if plugin else {}),
        "README.md" if first else f"README_{stem}.md": "project/README.md.j2",
    }


def _build_files(plugins: list[str]) -> dict[str, str]:
    return {
        "examples/CMakeLists.txt": "examples/CMakeLists.txt.j2",
        "examples/run.sh": "examples/run.sh.j2",
        **{f"framework/{plugin}_plugin/CMakeLists.txt": "framework/CMakeLists.txt.j2" for plugin in plugins},
        "CMakeLists.txt": "project/CMakeLists.txt.j2",
        "build.sh": "project/build.sh.j2",
    }


def generated_files(specs: Mapping[str, Spec], style: Style) -> dict[str, File]:
    """The project layout for these specs, which are keyed by their file names."""
    stems = [naming.snake_case(spec.op) for spec in specs.values()]
    if len(set(stems)) < len(stems):
        raise InputError.at(", ".join(specs), "two of these operators would have the same file names. Rename one.")
    plugins = sorted({style.plugins[spec.op] for spec in specs.values() if spec.op in style.plugins})
    socs = list(dict.fromkeys(entry.name for spec in specs.values() for entry in spec.socs))
    files: dict[str, File] = {}
    for name, spec in specs.items():
        first = not files and style.build_files
        plan = _operator_files(spec, style.plugins.get(spec.op), first) | (_build_files(plugins) if first else {})
        files |= render(
            plan, context_for(spec) | {"socs": socs, "plugins": plugins, "spec_file": name}, style.templates
        )
    return files


def spec_files(specs: Mapping[str, Spec]) -> dict[str, File]:
    """The specs as the user will edit them, and the schema that they point editors at."""
    heading = f"# yaml-language-server: $schema={SCHEMA_FILE}\n# After editing this, run `opgen update`.\n"
    return {name: File((heading + dump(spec)).encode()) for name, spec in specs.items()} | {
        SCHEMA_FILE: File(SCHEMA.read_bytes())
    }
