"""The PyTorch extension. With the marker `torch` it is built against real PyTorch, whose NPU is the CPU model."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import ROOT, edit
from opgen.cpu import request
from opgen.cpu.examples import api_object
from opgen.cpu.runtime import include_folder, runtime_folder
from opgen.cpu.single_file import model_flags, with_plain_launches
from opgen.targets.socs import SOCS
from opgen.verify.operator.meaning import make_operator
from opgen.verify.programs.examples import aclnn_header
from opgen.verify.runners.built import BuiltFolder

EVERY_ROLE = """
op: Mixed
inputs:
  - {name: x}
  - {name: bias, kind: optional}
  - {name: gain, scalar: true}
  - {name: total}
outputs: [{name: y}, {name: above, dtypes: [bool]}, {name: total}]
attrs:
  - {name: alpha, type: float, default: 1.5}
  - {name: steps, type: int, default: 3}
  - {name: flip, type: bool, default: true}
  - {name: mode, type: string, default: soft}
broadcast: true
formula: |
  t = x if bias is None else x + bias
  y = (sigmoid(alpha * t) if mode == "soft" else t) * gain + (steps if flip else 0)
  above = x > 0 and t < 1
  total = total + x
"""


def test_the_attribute_types_are_those_of_the_aclnn_api(cli):
    binding = (cli.from_spec(EVERY_ROLE, "--torch") / "torch_extension/csrc/mixed.cpp").read_text()
    assert "double alphaAttr, int64_t stepsAttr, bool flipAttr" in " ".join(binding.split())


@pytest.mark.parametrize("layout", ["project", "ops-math", "ops-nn"])
def test_the_python_files_pass_ruff(cli, layout):
    folder = cli.new("mse_loss", "--layout", layout, "--torch")
    assert len([ast.parse(path.read_bytes()) for path in folder.rglob("*.py")]) == 3
    result = subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E4,E7,E9,F", folder],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout


def test_ops_nn_refuses_what_its_macro_would_pass_wrongly(cli):
    Path("spec.yaml").write_text(EVERY_ROLE)
    assert "'gain' (Scalar)" in cli("new", "--spec", "spec.yaml", "--layout", "ops-nn", "--torch", status=2).stderr


def build(*arguments):
    subprocess.run(["g++", "-std=c++20", "-shared", "-fPIC", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """A toolkit whose acl is the model's, and a torch_npu on top of it."""
    from torch.utils import cpp_extension

    root = Path(shutil.copytree(ROOT / "tests/data/npu", tmp_path_factory.mktemp("machine") / "npu"))
    shutil.copytree(include_folder("example"), root / "include")
    (root / "lib64").mkdir()
    build(api_object(), runtime_folder() / "libmodel.so", "-o", root / "lib64/libascendcl.so")
    build("-x", "c++", os.devnull, "-o", root / "lib64/libnnopbase.so")
    includes = [f"-I{path}" for path in (*cpp_extension.include_paths(), root / "include", root / "torch_npu/include")]
    libraries = [f"-L{cpp_extension.library_paths()[0]}", "-lc10", "-ltorch_cpu", root / "lib64/libascendcl.so"]
    build(*includes, root / "torch_npu/backend.cpp", *libraries, "-o", root / "torch_npu/backend.so")
    return root


def run_its_tests(folder, machine):
    """Install the operator as a package of the model, build the extension with its own setup.py, and run its pytest."""
    built = BuiltFolder.open(folder)
    operator = make_operator(built.host.operators[0], None, None)
    runners = built.runners(operator, (), ())
    package = Path("package").absolute()
    shutil.copytree(aclnn_header(operator.spec, on_model=True), package / "op_api/include", dirs_exist_ok=True)
    (package / "op_api/lib").mkdir(exist_ok=True)
    shutil.copy(machine / "lib64/libnnopbase.so", package / "op_api/lib/libcust_opapi.so")
    kernels = [runner.kernel() for runner in runners]
    words = request.settings(
        package / "report", built.host.library, operator.name, runners[0].chip, request.Options(), kernels, 10**9
    )
    (package / "request").write_text(" ".join(map(str, words)))
    environment = environment_for(folder, machine, package)
    setup = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(setup, cwd=folder / "torch_extension", env=environment, check=True)
    return run_pytest(folder, environment)


def environment_for(folder, machine, package):
    extension = (folder / "torch_extension").absolute()
    return os.environ | {
        "ASCEND_HOME_PATH": str(machine),
        "ASCEND_CUSTOM_OPP_PATH": str(package),
        "LD_LIBRARY_PATH": str(machine / "lib64"),
        "PYTHONPATH": f"{machine}{os.pathsep}{extension}",
        "OPGEN_MODEL": str(runtime_folder() / "libmodel.so"),
        "OPGEN_REQUEST": str(package / "request"),
    }


def run_pytest(folder, environment):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "tests"], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.mark.torch
@pytest.mark.parametrize(
    "arguments",
    [("mse_loss", "--layout", "ops-math"), ("add_n",), ("argmax",), ("swi_glu",), ("concat",)],
    ids=lambda a: a[0],
)
def test_values_and_meta_shapes_through_torch_ops(cli, machine, arguments):
    result = run_its_tests(cli.new(*arguments, "--torch"), machine)
    assert result.returncode == 0 and "4 passed" in result.stdout, result.stdout + result.stderr


@pytest.mark.torch
def test_every_kind_of_parameter_and_a_wrong_kernel(cli, machine):
    folder = cli.from_spec(EVERY_ROLE, "--torch")
    result = run_its_tests(folder, machine)
    assert result.returncode == 0 and "4 passed" in result.stdout, result.stdout + result.stderr
    edit(folder / "op_kernel/mixed.cpp", "Exp(", "Abs(")
    assert "2 failed, 2 passed" in run_its_tests(folder, machine).stdout


@pytest.mark.torch
@pytest.mark.parametrize("name", ["leaky_relu", "mse_loss", "transpose"])
def test_the_direct_launch(cli, machine, name):
    """The model and g++ stand in for the toolkit's compiler, so the CMake file is not used."""
    from torch.utils import cpp_extension

    folder, soc = cli.new(name, "--layout", "asc", "--torch").absolute(), SOCS["ascend910b"]
    Path("plain.cpp").write_text(with_plain_launches(next(folder.glob("*/csrc/*.asc")).read_text()))
    includes = [f"-I{path}" for path in (*cpp_extension.include_paths(), machine / "torch_npu/include")]
    libraries = [f"-L{cpp_extension.library_paths()[0]}", "-lc10", "-ltorch_cpu", machine / "lib64/libascendcl.so"]
    build(*includes, *model_flags(soc), "plain.cpp", *libraries, "-o", next(folder.glob("*/*_ops")) / "_binding.so")
    words = request.settings(folder / "report", "", "", soc.chip(), request.Options(), (), 10**9)
    (folder / "request").write_text(" ".join(map(str, words)))
    result = run_pytest(folder, environment_for(folder, machine, folder))
    assert result.returncode == 0 and "4 passed" in result.stdout, result.stdout + result.stderr
    assert '"rule"' not in (folder / "report").read_text()
