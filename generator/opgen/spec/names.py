"""Op types from names as typed, and the names that would break CANN's build."""

from __future__ import annotations

import keyword
import re
from pathlib import Path

from opgen.cxx.naming import KEYWORDS, camel_case, is_reserved, pascal_case, snake_case
from opgen.i18n import _

# The kernel entry and the aclnn API have parameters of these names.
_PARAMETERS = ("workspace", "tiling", "executor", "workspaceSize")
# The toolkit's kernel build passes attributes to a Python function that already uses these.
_BUILD_SCRIPT = """arg attr src os options result op_type op_info impl_mode soc_version soc_short shutil isinstance
    bisheng bisheng_path tikcpp_path code_channel compile_op origin_func_name ascendc_src_dir ascendc_src_dir_ex
    ascendc_src_file custom_compile_options custom_compile_options_soc custom_all_compile_options
    custom_all_compile_options_soc get_code_channel get_current_build_config get_dtype_fmt_options get_kernel_source"""
# Classes of namespace ops and ge::op that an op type would redefine.
_TAKEN_TYPES = (
    "OpDef",
    "OpParamDef",
    "OpAttrDef",
    "OpAICoreDef",
    "OpAICoreConfig",
    "Option",
    "Operator",
    "Data",
    "Const",
)
MAX_NAME_LENGTH = 100


def op_type_for(name: str, custom: bool = True) -> str:
    """A name with a leading capital is the op type as typed. `custom` is for the layouts whose types end so."""
    if not name[:1].islower():
        return name
    pascal = pascal_case(name.replace("-", "_"))
    if custom:
        return re.sub(r"(?i)custom$", "", pascal) + "Custom"
    return "MatMul" if pascal == "Matmul" else pascal  # a kernel cannot have the name of the namespace matmul


def identifier_problem(name: str) -> str | None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or "__" in name or len(name) > MAX_NAME_LENGTH:
        return _(
            "{0!r} cannot be a C++ name. Use at most {1} ASCII letters, digits and single underscores, starting "
            "with a letter.",
            name[:MAX_NAME_LENGTH],
            MAX_NAME_LENGTH,
        )
    if name in KEYWORDS:
        return _("'{0}' is a C++ keyword. Choose another name, such as {0}_value.", name)
    if is_reserved(name):
        return _("'{0}' is reserved by C++ or CANN. Choose another name, such as my_{0}.", name)
    return None


def op_problem(op_type: str, has_kernel: bool = True) -> str | None:
    if problem := identifier_problem(op_type):
        return problem
    if op_type in _TAKEN_TYPES or (has_kernel and identifier_problem(snake_case(op_type)[:MAX_NAME_LENGTH])):
        return _("'{0}' gives a class or kernel name that is a C++ keyword or reserved. Try {0}Custom.", op_type)
    return None


def parameter_problem(name: str, is_attr: bool) -> str | None:
    if name == "std":  # before ::, C++ looks past a variable
        return None
    if problem := identifier_problem(name):
        return problem
    if camel_case(name) in _PARAMETERS:
        return _("'{0}' is reserved: the kernel entry or the aclnn API has such a parameter. Try my_{0}.", name)
    if identifier_problem(camel_case(name)):
        return _(
            "'{0}' becomes '{1}' in the aclnn API, a keyword or reserved name. Try my_{0}.", name, camel_case(name)
        )
    if is_attr and (keyword.iskeyword(name) or name in _BUILD_SCRIPT.split()):
        return _("'{0}' is reserved: CANN's kernel build refuses an attribute of that name. Try {0}_value.", name)
    if not is_attr and name.endswith("_ref"):
        return _("'{0}' is reserved: CANN reads _ref as in place. For that, name the output like the input.", name)
    return None


def split_reference(text: str) -> tuple[Path, str]:
    """FILE.py or FILE.py:FUNCTION."""
    found = re.fullmatch(r"(.*?)(?:[:：]\s*(\w+))?", text.strip(), re.DOTALL)
    assert found
    return Path(found[1].strip()), found[2] or ""
