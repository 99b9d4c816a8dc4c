"""Imports follow the arrows of docs/architecture.md."""

import ast
import graphlib
import subprocess
import sys

from conftest import ROOT

PACKAGE = ROOT / "generator/opgen"
COMMON = {"cpp", "errors", "files", "language", "naming", "outline", "targets", "version"}
ALLOWED = {
    **dict.fromkeys(COMMON, ""),
    "catalogue": "",
    "checkout": "",
    "formatting": "checkout",
    "formula": "",
    "spec": "catalogue formula",
    "exercise": "spec",
    "lowering": "formula spec",
    "render": "checkout exercise formatting formula lowering spec",
    "cpu": "",
    "verify": "catalogue checkout cpu exercise formatting formula spec",
    "explain": "cpu verify",
    "workflow": "catalogue checkout cpu exercise lowering render spec",
    "api": "render spec verify workflow",
    "cli": "catalogue cpu exercise explain formula render spec verify workflow",
    "__init__": "api cpu spec verify",
    "__main__": "cli",
}


def imports():
    """By module, the modules of opgen that it imports anywhere, inside functions too."""
    paths = {
        ".".join(p.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): p
        for p in PACKAGE.rglob("*.py")
    }
    for module, path in paths.items():
        named = []
        for found in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(found, ast.Import):
                named += [alias.name for alias in found.names]
            elif isinstance(found, ast.ImportFrom):
                assert found.level == 0
                named += [f"{found.module}.{alias.name}" for alias in found.names]
        own = [name.removeprefix("opgen.") for name in named if name.startswith("opgen.")]
        yield module, {name if name in paths else name.rpartition(".")[0] for name in own}


def test_each_package_imports_only_what_it_may():
    crossings = {(module.partition(".")[0], name.partition(".")[0]) for module, names in imports() for name in names}
    assert ("render", "lowering") in crossings
    assert not {(a, b) for a, b in crossings if b not in (a, *COMMON, *ALLOWED[a].split())}


def test_no_modules_import_each_other():
    assert len(list(graphlib.TopologicalSorter(dict(imports())).static_order())) > 100


def test_new_leaves_the_heavy_libraries_unloaded(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "opgen", "new", "sinh"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr.split()
    assert "jinja2" in loaded and not {"numpy", "scipy", "matplotlib", "openpyxl"} & set(loaded)
