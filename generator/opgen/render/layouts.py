"""Which files a layout has: each maps an operator's paths to their templates."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from typing import Any

from opgen.base.errors import InputError
from opgen.cxx.naming import snake_case
from opgen.i18n import _
from opgen.render.context import context_for
from opgen.render.engine import render
from opgen.render.finish import finished, with_header
from opgen.render.style import Style
from opgen.render.views.direct import refuse_what_needs_a_framework
from opgen.spec.load import dump
from opgen.spec.model import Spec
from opgen.spec.schema import SCHEMA
from opgen.storage.file import File
from opgen.storage.record import STATE_FOLDER
from opgen.targets.repositories import OPS_NN, Repository

SPEC_FILE = "opgen.yaml"
SCHEMA_FILE = f"{STATE_FOLDER}/schema.json"
Files = dict[str, str]


def _examples(stem: str) -> Files:
    return {
        f"op_graph/{stem}_proto.h": "op_graph/proto.h.j2",
        f"examples/test_aclnn_{stem}.cpp": "examples/test_aclnn.cpp.j2",
        f"examples/test_geir_{stem}.cpp": "examples/test_geir.cpp.j2",
    }


def _three_files(spec: Spec, stem: str, style: Style) -> Files:
    side = "op_host" if spec.tiling.style == "macro" else "op_kernel"
    host, tiling = style.packages.get(spec.op, (f"op_host/{stem}.cpp", f"{stem}_tiling.h"))
    return {
        f"{side}/{tiling.rpartition('/')[2]}": f"{side}/tiling.h.j2",
        host: "op_host/host.cpp.j2",
        f"op_kernel/{stem}.cpp": "op_kernel/kernel.cpp.j2",
    }


def _single_file(stem: str) -> Files:
    return {
        f"{stem}.asc": "asc/main.asc.j2",
        "CMakeLists.txt": "asc/CMakeLists.txt.j2",
        "README.md": "project/README.md.j2",
    }


def _project(spec: Spec, stem: str, style: Style, first: bool) -> Files:
    files = _three_files(spec, stem, style) | _examples(stem)
    if plugin := style.plugins.get(spec.op):
        name = f"{'tensorflow_' if plugin == 'tf' else ''}{stem}_plugin.cc"
        files[f"framework/{plugin}_plugin/{name}"] = f"framework/{plugin}_plugin.cc.j2"
    return files | {"README.md" if first else f"README_{stem}.md": "project/README.md.j2"}


def _project_build(plugins: list[str]) -> Files:
    return {
        "examples/CMakeLists.txt": "examples/CMakeLists.txt.j2",
        "examples/run.sh": "examples/run.sh.j2",
        **{f"framework/{plugin}_plugin/CMakeLists.txt": "framework/CMakeLists.txt.j2" for plugin in plugins},
        "CMakeLists.txt": "project/CMakeLists.txt.j2",
        "build.sh": "project/build.sh.j2",
    }


def _repository_build(repository: Repository) -> Files:
    files = {"CMakeLists.txt": "repository/CMakeLists.txt.j2"}
    if repository == OPS_NN:  # ops-math finds the host tests by itself
        files |= dict.fromkeys(("tests/CMakeLists.txt", "tests/ut/CMakeLists.txt"), "ut/children.cmake.j2")
        files["tests/ut/op_host/CMakeLists.txt"] = "ut/host.cmake.j2"
    return files


_READMES = {"README.md": "docs/README.md.j2", "README_en.md": "docs/README_en.md.j2"}


def _repository(spec: Spec, stem: str, repository: Repository) -> Files:
    return {
        f"op_host/{stem}_def.cpp": "repository/def.cpp.j2",
        f"op_host/{stem}_infershape.cpp": "repository/infershape.cpp.j2",
        f"op_host/{stem}_tiling.cpp": "repository/tiling.cpp.j2",
        f"op_host/{stem}_plan.h": "repository/plan.h.j2",
        f"op_host/{stem}_call.h": "repository/call.h.j2",
        f"op_kernel/{stem}.cpp": "repository/entry.cpp.j2",
        f"op_kernel/{stem}.h": "repository/kernel.h.j2",
        f"op_kernel/{stem}_tiling_data.h": "op_kernel/tiling.h.j2",
        f"op_kernel/{stem}_tiling_key.h": "repository/tiling_key.h.j2",
        **({} if repository == OPS_NN else {f"op_graph/{stem}_graph_infer.cpp": "repository/graph_infer.cpp.j2"}),
        **_examples(stem),
        f"tests/ut/op_host/test_{stem}_infershape.cpp": "ut/infershape.cpp.j2",
        f"tests/ut/op_host/test_{stem}_tiling.cpp": "ut/tiling.cpp.j2",
        f"tests/ut/op_kernel/test_{stem}.cpp": "ut/kernel.cpp.j2",
        f"tests/ut/op_kernel/{stem}{repository.test_header}": "ut/read_tiling.h.j2",
        "tests/ut/op_kernel/CMakeLists.txt": "ut/kernel.cmake.j2",
        **_repository_build(repository),
        **_READMES,
        f"docs/aclnn{spec.op}.md": "docs/aclnn.md.j2",
    }


def _graph_only(stem: str, repository: Repository | None) -> Files:
    build = {"examples/CMakeLists.txt": "examples/CMakeLists.txt.j2", "examples/run.sh": "examples/run.sh.j2"}
    return {
        f"op_graph/{stem}_proto.h": "op_graph/proto.h.j2",
        f"op_host/{stem}_infershape.cpp": "graph/infershape.cpp.j2",
        f"examples/test_geir_{stem}.cpp": "graph/test_geir.cpp.j2",
        f"tests/ut/op_host/test_{stem}_infershape.cpp": "graph/test_infershape.cpp.j2",
        **(_repository_build(repository) if repository else build),
        **_READMES,
    }


def _torch(stem: str, style: Style) -> Files:
    test = {f"tests/test_{stem}_torch.py": "torch/test.py.j2"}
    if style.repository == OPS_NN:
        return test | {
            "torch_extension/__init__.py": "torch/builder_init.py.j2",
            f"torch_extension/{stem}.py": "torch/builder.py.j2",
            f"torch_extension/csrc/{stem}.cpp": "torch/builder.cpp.j2",
        }
    if style.layout == "asc":
        return test | {
            "torch_extension/CMakeLists.txt": "torch/direct.cmake.j2",
            f"torch_extension/{stem}_ops/__init__.py": "torch/init.py.j2",
            f"torch_extension/csrc/{stem}.asc": "torch/direct.asc.j2",
        }
    return test | {
        "torch_extension/setup.py": "torch/setup.py.j2",
        f"torch_extension/{stem}_ops/__init__.py": "torch/init.py.j2",
        f"torch_extension/csrc/{stem}.cpp": "torch/aclnn.cpp.j2",
    }


def generated_files(specs: Mapping[str, Spec], style: Style) -> dict[str, File]:
    """The folder for these specs, which are keyed by their file names."""
    stems = [snake_case(spec.op) for spec in specs.values()]
    if len(set(stems)) < len(stems):
        raise InputError.at(", ".join(specs), _("two of these operators would have the same file names. Rename one."))
    if len(specs) > 1 and (style.layout != "project" or any(spec.graph_only for spec in specs.values())):
        raise InputError.at(
            ", ".join(specs), _("this kind of folder holds one operator. Give each a folder of its own.")
        )
    plugins = sorted({style.plugins[spec.op] for spec in specs.values() if spec.op in style.plugins})
    socs = list(dict.fromkeys(entry.name for spec in specs.values() for entry in spec.socs))
    files: dict[str, File] = {}
    for name, spec in specs.items():
        shared = {"socs": socs, "plugins": plugins, "spec_file": name}
        files |= _operator(as_laid_out(spec, style), style.of(spec.op), not files and style.build_files, shared)
    return files


def _operator(spec: Spec, style: Style, first: bool, shared: Mapping[str, Any]) -> dict[str, File]:
    """The `first` operator of a folder brings its build files."""
    stem = snake_case(spec.op)
    header = next(iter(_three_files(spec, stem, style))).rpartition("/")[2]
    context = {**context_for(spec, style), **shared, "tiling_header": header}
    if spec.graph_only:
        plan = _graph_only(stem, style.repository)
    elif style.repository:
        plan = _repository(spec, stem, style.repository)
    elif style.layout == "asc":
        plan = _single_file(stem)
    elif spec.op in style.packages:
        plan = _three_files(spec, stem, style)
    else:
        plan = _project(spec, stem, style, first) | (_project_build(shared["plugins"]) if first else {})
    files = render(plan | (_torch(stem, style) if style.torch and first else {}), context, style.templates)
    if style.blanks:
        from opgen.render.exercise import as_exercise

        files = as_exercise(files, context, style, with_sheet=first and not style.packages)
    return finished(files, style)


def as_laid_out(spec: Spec, style: Style) -> Spec:
    """Only a standalone project has the choice of macro tiling."""
    if spec.graph_only and style.torch:
        raise InputError.at("--torch", _("a graph-only operator has no kernel or aclnn API for PyTorch to call."))
    if style.blanks and (style.repository or style.torch or spec.formula is None):
        raise InputError.at("--exercise", _("an exercise needs a formula, the project or asc layout, and no --torch."))
    if style.layout == "asc":
        refuse_what_needs_a_framework(spec, style.torch)
    if style.layout == "project" or spec.graph_only:
        return spec
    return spec.model_copy(update={"tiling": spec.tiling.model_copy(update={"style": "struct"})})


def spec_files(specs: Mapping[str, Spec], style: Style) -> dict[str, File]:
    """The specs as the user will edit them, and the schema that they point editors at."""
    files = {}
    for name, spec in specs.items():
        schema = posixpath.relpath(SCHEMA_FILE, posixpath.dirname(name) or ".")
        heading = f"# yaml-language-server: $schema={schema}\n# After editing this, run `opgen update`.\n"
        files[name] = with_header(name, File((heading + dump(spec)).encode()), style)
    # A pull request should not carry the base of the merges.
    ignored = {f"{STATE_FOLDER}/.gitignore": File(b"*\n")} if style.repository else {}
    return files | {SCHEMA_FILE: File(SCHEMA.read_bytes())} | ignored
