"""Imports follow the arrows of docs/architecture.md."""

import ast
import graphlib
import subprocess
import sys

from conftest import ROOT

PACKAGE = ROOT / "generator/opgen"
COMMON = {"base", "cxx", "i18n", "targets", "version"}
ALLOWED = {
    **dict.fromkeys(COMMON, ""),
    "catalogue": "",
    "repository": "",
    "formula": "catalogue",
    "stages": "formula spec",
    "spec": "catalogue formula",
    "exercise": "spec",
    "lowering": "formula spec",
    "patterns": "formula lowering spec stages",
    "storage": "spec",
    "render": "exercise formula lowering patterns repository spec stages storage",
    "cpu": "",
    "report": "cpu",
    "verify": "catalogue cpu exercise formula report spec storage",
    "exam": "catalogue cpu exercise report verify",
    "review": "cpu report repository spec verify",
    "explain": "cpu formula report spec stages verify",
    "workflow": "catalogue cpu exercise patterns render repository spec storage",
    "api": "cpu render report spec verify workflow",
    "cli": "catalogue cpu exam exercise explain formula render report review spec storage verify workflow",
    "__init__": "api cpu report spec",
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


def test_the_judge_knows_no_formula_and_its_parts_do_not_know_each_other():
    found = dict(imports())

    def used_by(*parts):
        own = [names for module, names in found.items() if module.startswith(tuple(f"verify.{p}" for p in parts))]
        assert len(own) >= len(parts)
        return {".".join(name.split(".")[:2]) for names in own for name in names}

    assert not {
        name for name in used_by("judge", "sweep", "trial", "oracles.compare", "runners") if name.startswith("formula")
    }
    assert not used_by("oracles") & {"verify.cases", "verify.runners"}
    assert not used_by("cases") & {"verify.oracles", "verify.runners"}
    assert not used_by("runners") & {"verify.cases", "verify.oracles"}


def test_no_modules_import_each_other():
    assert len(list(graphlib.TopologicalSorter(dict(imports())).static_order())) > 100


def test_new_leaves_the_heavy_libraries_unloaded(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "opgen", "new", "sinh"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr.split()
    assert "jinja2" in loaded and not {"numpy", "scipy", "matplotlib", "openpyxl"} & set(loaded)
