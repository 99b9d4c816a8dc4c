"""Writes cpu/real_names/: the names that CANN's headers declare, and the paths by which they are included.

Usage: python scripts/real_names.py TOOLKIT ASC_DEVKIT METADEF OPBASE

TOOLKIT is the <arch>-linux folder of CANN 8.1, and the others are checkouts. It needs Universal Ctags.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from opgen.cpu.real import FOLDER, modelled_words
from opgen.verify.given.literals import parts

# A letter stands for each argument. These are the folders on the include path; a + marks those that are public.
KERNEL = """
    T/ascendc/include/basic_api T/ascendc/include/basic_api/impl +T/ascendc/include/basic_api/interface
    T/ascendc/include/highlevel_api +A/include A/include/basic_api A/include/adv_api A/include/utils A/impl/basic_api
    O/include/op_common O/pkg_inc/op_common
"""
KERNEL_PUBLIC = """
    T/ascendc/include/highlevel_api/lib/**/*.h T/ascendc/include/highlevel_api/kernel_tiling/*.h
    T/ascendc/include/basic_api/impl/kernel_utils*.h T/ascendc/include/basic_api/impl/utils/*.h
    T/../tools/tikicpulib/lib/include/stub_*.h T/ccec_compiler/lib/clang/*/include/__clang_cce_*.h
    A/impl/basic_api/kernel_utils*.h A/impl/basic_api/utils/*.h A/impl/basic_api/kernel_macros.h
    A/impl/basic_api/kernel_event.h A/impl/basic_api/kernel_log.h A/impl/basic_api/kernel_reg.h
    A/impl/adv_api/detail/matmul/utils/matmul_*.h A/impl/adv_api/detail/matmul/policy/*.h
    A/impl/utils/common_types.h O/include/op_common/op_kernel/*.h
"""
# Kernels of the vendor's call the library's inner functions too.
KERNEL_INNER = "A/impl/basic_api/*.h A/impl/basic_api/dav_c220/**/*.h A/impl/basic_api/dav_m200/*.h"
HOST = """
    T/include T/include/exe_graph T/include/aclnn T/include/external T/include/experiment/platform
    T/include/experiment/metadef
    T/include/experiment/slog T/include/experiment/runtime T/include/toolchain T/ascendc/include/highlevel_api
    A/include A/include/adv_api A/include/utils M/inc M/inc/external M/pkg_inc O/include O/include/nnopbase
    O/include/op_common O/include/op_common/op_host O/pkg_inc O/pkg_inc/op_common
"""
HOST_PUBLIC = """
    T/include/acl/**/*.h T/include/aclnn/**/*.h T/include/exe_graph/**/*.h T/include/graph/**/*.h T/include/ge/*.h
    T/include/base/*.h M/inc/external/base/*.h
    T/include/register/*.h T/include/securec.h T/include/toolchain/slog.h T/include/experiment/platform/**/*.h
    T/ascendc/include/highlevel_api/tiling/**/*.h T/ascendc/include/highlevel_api/lib/**/*tiling*.h
    T/ascendc/include/highlevel_api/kernel_tiling/*.h A/include/**/*tiling*.h A/include/utils/tiling/**/*.h
    A/include/utils/context/*.h A/include/adv_api/utils/types.h M/inc/external/**/*.h O/include/**/*.h
"""
_INTERNAL = re.compile(r"experiment/|proto/|aicpu|/detail/|^impl/.*/.*/|atvoss|dav_(?!c220)|hccl|hcomm|conv_?back")
_ATTRIBUTES = "__aicore__,__gm__,__ubuf__,__simd_callee__,__simt_callee__,ASC_USE_RESERVED_UBUF+,__ASC_USE_RESERVED_UBUF__+,__inout_pipe__+,__in_pipe__+,__out_pipe__+,__attribute__+,VISIBILITY_EXPORT,OPBASE_API,GE_FUNC_HOST_VISIBILITY,GE_FUNC_DEV_VISIBILITY,ACL_FUNC_VISIBILITY"  # noqa: E501


def _tags(files: Iterable[Path]) -> Iterator[dict[str, str]]:
    command = ["ctags", "--language-force=c++", "--kinds-c++=+px", "--fields=+Sa", "--output-format=json"]
    listed = "\n".join(map(str, sorted(set(files))))
    done = subprocess.run(
        [*command, "-I", _ATTRIBUTES, "-f-", "-L-"], input=listed.encode(), capture_output=True, check=True
    )
    for line in done.stdout.decode(errors="replace").splitlines():
        tag = json.loads(line)
        if re.fullmatch(r"(?!__anon)[A-Za-z_]\w+", tag["name"]) and tag.get("access") not in ("private", "protected"):
            yield tag


def _functions(path: Path) -> list[str]:
    return re.findall(r"(?m)^__aicore__ inline [\w:<>*& ]+ ([A-Z]\w+)\(", path.read_text(errors="replace"))


def _names(files: Iterable[Path]) -> Iterator[str]:
    """A member starts with a dot, and a function comes with each number of arguments that it takes, as in Add/4."""
    for path in (files := list(files)):  # what ctags loses in preprocessor branches
        yield from _functions(path)
        yield from re.findall(r"(?m)^(?:namespace|enum class) (\w+)", path.read_text(errors="replace"))
    for tag in _tags(files):
        name, owner = tag["name"], tag.get("scopeKind")
        if tag["kind"] == "macro" and re.search(r"_(H|HPP)_*$|^__UNDEF", name) or owner == "function":
            continue
        is_member = owner in ("class", "struct", "union") or (owner == "enum" and not re.fullmatch(r"\w*_\w*", name))
        # Members matter only in a class that the model has. ctags takes some local variables for global ones.
        if is_member and not (
            tag["scope"].rpartition("::")[2] in modelled_words()
            or tag["scope"].endswith(("Base", "Tensor"))
            or tag["scope"].startswith(("gert::", "fe::"))
        ):
            continue
        if not (tag["kind"] == "variable" and re.fullmatch(r"[a-z][A-Za-z\d]*", name)):
            yield "." * is_member + name
        if tag["kind"] in ("function", "prototype") and name[0].isupper() and name in modelled_words():
            given = parts(re.sub(r"<[^<>]*>", "", tag.get("signature", "()").rpartition(")")[0][1:]))
            least = sum("=" not in one and one != "void" for one in given)
            yield from (f"{name}/{count}" for count in range(least, len(given) + 1))


def _with_links(paths: list[str], devkit: Path, side: str) -> list[str]:
    """The installer gives the library's headers further names."""
    installers = "".join(path.read_text() for path in devkit.glob("impl/**/*.cmake"))
    paths = paths + re.findall(r"PATH}/asc/include/(\S+\.h)", installers)
    library = [path.removeprefix("adv_api/") for path in paths if path.startswith("adv_api/")]
    if side == "kernel":
        return paths + [f"lib/{path}" for path in library]
    return paths + [f"tiling/{path}" for path in library if "tiling" in path]


def _write(name: str, words: Iterable[str]) -> None:
    text = textwrap.fill(" ".join(sorted(set(words))), 120, break_long_words=False, break_on_hyphens=False)
    (FOLDER / f"{name}.txt").write_text(f"{text}\n")


def main() -> None:
    roots = dict(zip("TAMO", map(Path, sys.argv[1:]), strict=True))
    for side, folders, public in (("kernel", KERNEL, KERNEL_PUBLIC), ("host", HOST, HOST_PUBLIC)):
        places = {word: roots[word.lstrip("+")[0]] / word.lstrip("+")[2:] for word in folders.split()}
        paths = [path.relative_to(place).as_posix() for place in places.values() for path in place.rglob("*.h")]
        _write(f"{side}_headers", (path for path in _with_links(paths, roots["A"], side) if not _INTERNAL.search(path)))
        files = [path for word, place in places.items() if word[0] == "+" for path in place.rglob("*.h")]
        files += [path for word in public.split() for path in roots[word[0]].glob(word[2:])]
        inner = [path for word in KERNEL_INNER.split() for path in roots["A"].glob(word[2:])] * (side == "kernel")
        for_host = re.compile(r"^(?!kernel_tiling).*_tiling(data)?\.h|aicpu")
        own = (path for path in files if side == "host" or not for_host.search(path.name))
        _write(side, [*_names(own), *(name for path in inner for name in _functions(path))])


if __name__ == "__main__":
    main()
