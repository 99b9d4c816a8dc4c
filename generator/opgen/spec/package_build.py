"""What CANN's package build cannot take. It pastes an OpDef, as text, into an ini file, C++ and Python.

A stored spec must still open, so these are no rules of the spec: a name is refused only when a folder is first written.
"""

from __future__ import annotations

import keyword
import math
import re
from collections.abc import Iterator

from opgen.base.errors import Problem
from opgen.cxx.naming import camel_case, snake_case
from opgen.i18n import _
from opgen.spec.model import Attr, Spec

# Attributes become the parameters of Python functions that need these names. The build does not check for them.
_IN_PYTHON = """kernel_name generalize_config len list tuple locals print json re get_soc_spec OpInfo PYF_PATH
    get_shortsoc_compile_option get_src_file_from_dict check_op_cap generalize_op_params CommonUtility AscendCLogLevel
"""
# The op type, in snake case, names one of those functions.
_IN_MODULE = "os sys json re shutil ctypes len list tuple isinstance locals compile_op para_check tbe_register"
# The variables of the generated aclnn function.
_IN_ACLNN = "timeStamp dfxId tilingId nnopExecutor executorSpace opType inputDesc outputDesc attrDesc inUnContTensors"
_UNKNOWN_FORMATS = ("RESERVED", "ALL", "ND_RNN_BIAS", "NYUV", "NYUV_A", "NCL")


def default_problem(attr: Attr) -> str | None:
    """Why an OpDef cannot hold this default."""
    value = attr.default
    items = list(value) if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, float) and not math.isfinite(item) for item in items):
        return _("it writes infinity as the bare word inf")
    if not items:
        return _("it reads an empty list as one of length 1")
    if attr.type == "list_bool" and value is not None:
        return _("CANN 8.1 pastes true and false into Python")
    if isinstance(value, str) and (re.search(r'["\\=]|\?\?|\s$', value) or not value.isprintable()):
        return _("it does not escape the characters of a text")
    return None


def _name_problems(spec: Spec) -> Iterator[str]:
    if keyword.iskeyword(stem := snake_case(spec.op)) or stem in _IN_MODULE.split():
        yield _("its Python cannot have a function called '{0}'. Try {1}Custom.", stem, spec.op)
    for attr in spec.attrs:
        if attr.name in _IN_PYTHON.split() or attr.name in [f"{tensor.name}_out_" for tensor in spec.outputs]:
            yield _(
                "its Python already uses the name '{0}'. Call the attribute {1}_value.", attr.name, attr.name.strip("_")
            )
    floats = [f"tmp{i}" for i, attr in enumerate(spec.attrs) if attr.type == "float"]
    for name in [tensor.name for tensor in spec.inputs] + [attr.name for attr in spec.attrs]:
        if camel_case(name) in (*_IN_ACLNN.split(), *floats):
            yield _("its aclnn function has a variable called '{0}'. Try my_{1}.", camel_case(name), name)


def build_problems(spec: Spec) -> list[Problem]:
    if spec.graph_only:
        return []
    formats = sorted({name for tensor in spec.tensors for name in tensor.formats} & set(_UNKNOWN_FORMATS))
    reasons = [*_name_problems(spec), *(_("it does not know the format {0}. Use ND.", name) for name in formats)]
    return [Problem(spec.op, _("CANN's package build would fail: {0}", reason)) for reason in reasons]


def build_notes(spec: Spec) -> list[str]:
    return [
        _(
            "The OpDef declares '{0}' as required, since CANN's package build cannot take its default: {1}. "
            "A graph must set it; aclnn always passes it. The examples and `opgen test` use your default.",
            attr.name,
            problem,
        )
        for attr in (() if spec.graph_only else spec.attrs)
        if (problem := default_problem(attr))
    ]
