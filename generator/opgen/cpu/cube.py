"""What a kernel's text says of the cube cores. The toolkit builds such a kernel once for each kind of core."""

from __future__ import annotations

import re
from collections.abc import Iterable

from opgen.cpu.findings import Faulty, finding
from opgen.cxx import outline
from opgen.i18n import _

_USES_CUBE = re.compile(
    r"\b(?:Mmad|LoadData|Fixpipe|Nd2Nz|MatmulImpl\b|REGIST_(?:MATMUL|CUBE)|__cube__|__mix__\s*\(\s*1)|_AIC_(?:ONLY|1_[02])"
)
_QUALIFIER = re.compile(r"__cube__|__vector__|__mix__\s*\(\s*(\d)\s*,\s*(\d)\s*\)")
_TYPES = {"__cube__": "AIC_ONLY", "10": "MIX_AIC_1_0", "11": "MIX_AIC_1_1", "12": "MIX_AIC_1_2"}
_VECTOR_TYPES = {"__vector__": "AIV_ONLY", "01": "MIX_AIV_1_0"}
_SYSTEM_WORKSPACE = re.compile(r"__kfc_workspace__[^,()]*?(\w+)\s*[,)]")
_BY_CORE = re.compile(r"constexpr(?=\s*\([^(){};]*\bg_coreType\b)")
_CORE_MACRO = re.compile(r"(?m)^\s*#\s*(?:if|elif).*\b(__DAV_\w*(?:CUBE|VEC)__|SPLIT_CORE_(?:CUBE|VEC))")
MACRO = "OPGEN_CUBE"


def uses_cube(texts: Iterable[str]) -> bool:
    return any(_USES_CUBE.search(text) and _USES_CUBE.search(outline.code_of(text)) for text in texts)


def refuse_core_macros(texts: Iterable[str]) -> None:
    """They pick code by the kind of core before it is compiled, which a single build cannot follow."""
    for found in filter(None, (_CORE_MACRO.search(outline.without_comments(text)) for text in texts)):
        raise Faulty(finding("not-modelled", _("a build for each kind of core, which `#if {0}` needs", found[1])))


def for_both_cores(text: str) -> str:
    """With each kernel's qualifier as a declaration of its type, and the kind of core tested as it runs."""
    for found in reversed([*outline.definitions(text)] if "__global__" in text else []):
        first = ""
        if "__global__" in found.head and (qualifier := _QUALIFIER.search(found.head)):
            kind = (_TYPES | _VECTOR_TYPES).get(qualifier[1] + qualifier[2] if qualifier[1] else qualifier[0])
            first += f" KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{kind});" if kind else ""
        if marked := _SYSTEM_WORKSPACE.search(text, found.start, found.open):
            first += f" opgen::PassSystemWorkspace((uint8_t*)(uintptr_t){marked[1]});"
        text = text[: found.open + 1] + first + text[found.open + 1 :]
    return _BY_CORE.sub("", text)
