"""The chips, columns and attribute values that --soc, --dtype and --attr choose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from opgen.base.errors import InputError, Problem, suggest
from opgen.cpu.definition import Combination, Definition
from opgen.i18n import _
from opgen.spec.flags import attr_value
from opgen.spec.model import Spec
from opgen.spec.rules import fits
from opgen.spec.samples import as_passed
from opgen.targets.dtypes import DTYPES, DType, find_dtype
from opgen.targets.socs import SOCS, Chip, find_chip
from opgen.verify.operator.meaning import is_modelled


def named_chips(asked: Sequence[str]) -> list[Chip]:
    chips = {word: find_chip(word) for word in asked}
    problems = [
        Problem("--soc", _("unknown SoC '{0}'. {1}", word, suggest(word, SOCS)))
        for word, chip in chips.items()
        if not chip
    ]
    if problems:
        raise InputError(*problems)
    return list(dict.fromkeys(chip for chip in chips.values() if chip))


def choose_chips(op: Definition, asked: Sequence[str]) -> list[Chip]:
    return named_chips(asked) or [SOCS[name].chip() for name in op.configs if name in SOCS]


def named_dtypes(asked: Sequence[str], tensors: Sequence[str]) -> tuple[list[DType], dict[str, DType]]:
    """The bare words of --dtype, and those for one tensor."""
    bare, named = [], {}
    for name, _equals, word in (text.rpartition("=") for text in asked):
        if (dtype := find_dtype(word.strip())) is None:
            raise InputError.at(
                "--dtype", _("unknown dtype '{0}'. {1}", word, suggest(word, [d.short for d in DTYPES.values()]))
            )
        if not name:
            bare.append(dtype)
        elif name.strip() in tensors:
            named[name.strip()] = dtype
        else:
            raise InputError.at("--dtype", _("there is no tensor '{0}'. {1}", name, suggest(name, tensors)))
    return bare, named


def choose_combinations(op: Definition, chip: Chip, asked: Sequence[str]) -> list[Combination]:
    """Those whose first input has one of these dtypes; failing that, those with it anywhere."""
    names = [param.name for param in op.params]
    bare, named = named_dtypes(asked, names)
    every = [c for c in dict.fromkeys(op.config_for(chip.soc.name).combinations) if is_modelled(c)]
    every = [c for c in every if all(c.dtypes[names.index(name)] == dtype.code for name, dtype in named.items())]
    codes = {dtype.code for dtype in bare}
    return [c for c in every if not codes or c.dtypes[0] in codes] or [c for c in every if codes & set(c.dtypes)]


def given_attrs(spec: Spec, texts: Sequence[str]) -> dict[str, Any]:
    """The values of --attr name=value."""
    known, values = {attr.name: attr for attr in spec.attrs}, {}
    for text in texts:
        declared, equals, typed = text.partition("=")
        attr = known.get(declared.partition(":")[0].strip())
        if attr is None or not equals:
            raise InputError.at(
                "--attr",
                _(
                    "write name=value, with an attribute of {0}. {1}",
                    spec.op,
                    suggest(declared, known) or _("It has none."),
                ),
            )
        value = attr_value(typed, attr.type)
        if not fits(value, attr.type):
            raise InputError.at("--attr", _("'{0}' is not a valid {1} for {2}.", typed, attr.type, attr.name))
        values[attr.name] = as_passed(attr, value)
    return values
