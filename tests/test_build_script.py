"""build.sh, against stand-in toolkits of both generations and the real CMake."""

import os
import subprocess
from pathlib import Path

import pytest

# Like the real scripts, these succeed even when they make no kernel.
TARGETS = """
add_custom_target(binary)
foreach(soc ${ASCEND_COMPUTE_UNIT})
    if(NOT soc STREQUAL "$ENV{SKIPPED_SOC}" AND ENABLE_BINARY_PACKAGE AND EXISTS ${kernels}/sinh_custom.cpp)
        add_custom_command(TARGET binary POST_BUILD COMMAND mkdir -p binary/${soc}/sinh_custom COMMAND touch binary/${soc}/sinh_custom/a.o)
    endif()
endforeach()
add_custom_target(package COMMAND touch custom_opp_test.run)
"""
NEW_GENERATION = """
set(ASCEND_AUTOGEN_PATH ${CMAKE_BINARY_DIR}/autogen)
foreach(name package code_gen library package_add kernel_sources)
    function(npu_op_${name})
        file(APPEND ${CMAKE_BINARY_DIR}/calls "${CMAKE_CURRENT_FUNCTION} ${ARGV}\\n")
    endfunction()
endforeach()
function(npu_op_kernel_library target keyword kernels)
%s
endfunction()
"""


def toolkit(generation):
    if generation == "8.1":
        files = {
            "tools/op_project_templates/ascendc/customize/CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\n"
            "project(opp NONE)\nadd_subdirectory(op_host)\nset(kernels ${CMAKE_SOURCE_DIR}/op_kernel)" + TARGETS,
            "tools/op_project_templates/ascendc/customize/op_host/CMakeLists.txt": "file(READ sinh_custom.cpp host)",
        }
    else:
        files = {
            "compiler/tikcpp/ascendc_kernel_cmake/fwk_modules/func.cmake": "",
            "lib64/cmake/asc-config.cmake": NEW_GENERATION % TARGETS,
        }
    for name, text in files.items():
        Path("cann", name).parent.mkdir(parents=True, exist_ok=True)
        Path("cann", name).write_text(text)
    return str(Path("cann").absolute())


def build(folder, **variables):
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run([folder.absolute() / "build.sh"], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("generation", ["8.1", "9.1"])
def test_it_builds_a_package_and_fails_without_a_kernel(cli, generation):
    folder, home = cli.new("sinh", "--soc", "310b,910b"), toolkit(generation)
    result = build(folder, ASCEND_HOME_PATH=home)
    assert result.returncode == 0, result.stderr
    assert (folder / "build_out/custom_opp_test.run").exists()
    if generation == "9.1":
        calls = [line.split()[0] for line in (folder / "build_out/calls").read_text().splitlines()]
        assert calls[:3] == ["npu_op_package", "npu_op_code_gen", "npu_op_library"]
    result = build(folder, ASCEND_HOME_PATH=home, SKIPPED_SOC="ascend910b")
    assert result.returncode == 1 and "no kernel for ascend910b" in result.stderr
    assert not list(folder.glob("build_out/*.run"))


def test_it_says_when_there_is_no_toolkit(cli):
    result = build(cli.new("sinh"), ASCEND_HOME_PATH="nowhere")
    assert result.returncode == 1 and "No CANN toolkit found" in result.stderr
