"""Which files a layout has, and what their templates see."""

from __future__ import annotations

import html
import re
from typing import Any

from opgen import cpp, naming
from opgen.lowering.plan import make_plan
from opgen.render.engine import File, render
from opgen.render.example import Example
from opgen.render.host import HostView
from opgen.render.kernel import KernelView
from opgen.render.reduction import ReductionView
from opgen.spec.binding import formula_of
from opgen.spec.load import dump
from opgen.spec.model import Spec
from opgen.spec.signature import Signature
from opgen.targets.dtypes import DTYPES

SPEC_FILE = "opgen.yaml"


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


def project_files(spec: Spec) -> dict[str, str]:
    stem = naming.snake_case(spec.op)
    tiling_folder = "op_host" if spec.tiling.style == "macro" else "op_kernel"
    return {
        f"{tiling_folder}/{stem}_tiling.h": f"{tiling_folder}/tiling.h.j2",
        f"op_host/{stem}.cpp": "op_host/host.cpp.j2",
        f"op_kernel/{stem}.cpp": "op_kernel/kernel.cpp.j2",
        f"op_graph/{stem}_proto.h": "op_graph/proto.h.j2",
        f"examples/test_aclnn_{stem}.cpp": "examples/test_aclnn.cpp.j2",
        f"examples/test_geir_{stem}.cpp": "examples/test_geir.cpp.j2",
        "examples/CMakeLists.txt": "examples/CMakeLists.txt.j2",
        "examples/run.sh": "examples/run.sh.j2",
        "CMakeLists.txt": "project/CMakeLists.txt.j2",
        "build.sh": "project/build.sh.j2",
        "README.md": "project/README.md.j2",
    }


def generate_files(spec: Spec) -> dict[str, File]:
    return render(project_files(spec), context_for(spec)) | {SPEC_FILE: File(dump(spec).encode(errors="replace"))}
