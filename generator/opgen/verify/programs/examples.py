"""`opgen test --examples`."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from opgen.cpu.examples import build_example, examples_of, header_folder, run_program
from opgen.cpu.findings import Faulty
from opgen.cpu.folder import Folder
from opgen.cpu.request import Options
from opgen.i18n import _
from opgen.report.verdict import CaseResult, Report
from opgen.spec.model import Spec
from opgen.spec.signature import Signature
from opgen.verify.runners.opdef import OpDefRunner


def aclnn_header(spec: Spec, on_model: bool) -> Path:
    """The folder of the header that the toolkit would generate. On the model its functions have bodies."""
    signature = Signature(spec)
    names = ", ".join(parameter.name for parameter in signature.aclnn_parameters)
    bodies = (
        f"opgen::Prepare({{{names}}}, workspaceSize, executor)",
        "opgen::Enqueue(workspace, workspaceSize, executor)",
    )
    lines = (
        f"inline {declaration} {{ return {body}; }}\n" if on_model else f'extern "C" {declaration};\n'
        for declaration, body in zip((signature.aclnn_declaration, signature.aclnn_launch), bodies, strict=True)
    )
    return header_folder(
        f"aclnn_{signature.file_name}.h", '#pragma once\n#include "aclnn/acl_meta.h"\n' + "".join(lines)
    )


def run_examples(folder: Folder, runners: Sequence[OpDefRunner], options: Options, report: Report) -> None:
    """Once on each chip. `runners` has every column, since an example chooses its own dtypes."""
    spec, host = runners[0].spec, runners[0].host
    sources = examples_of(folder, spec.op, [op.op for op in host.operators if op.op != spec.op])
    if not sources:
        return report.note(_("{0} has no examples/test_*.cpp to run.", spec.op))
    header = aclnn_header(spec, on_model=True)
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(build_example, folder, source, header) for source in sources]
    for source, build in zip(sources, builds, strict=True):
        name = folder.relative(source)
        try:
            program = build.result()
        except Faulty as fault:
            report.add(fault.findings)
            continue
        for chip in dict.fromkeys(runner.chip for runner in runners):
            own = [runner for runner in runners if runner.chip == chip]
            kernels = [runner.kernel() for runner in own]
            found = run_program(program, name, own[0].host.library, spec.op, chip, kernels, options).findings
            report.cases.append(CaseResult(spec.op, chip.soc.name, {}, {}, {}, name, tuple(found), ran=True))
            report.add(found, _("{0} on {1}", name, chip.soc.name))
