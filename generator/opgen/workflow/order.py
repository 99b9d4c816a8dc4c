"""What `opgen new` is asked for, turned into a spec, a style and a folder. Nothing is written here."""

from __future__ import annotations

import datetime
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from opgen import catalogue
from opgen.base.errors import InputError, suggest
from opgen.base.files import shipped
from opgen.cxx.naming import pascal_case, snake_case
from opgen.i18n import _
from opgen.render.layouts import as_laid_out
from opgen.render.style import DEFAULT_HOLDER, LAYOUTS, Style
from opgen.repository.checkout import Checkout
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.model import Attr, Spec, Tensor
from opgen.spec.names import op_type_for
from opgen.targets.repositories import REPOSITORIES
from opgen.workflow.importing import Chooser, import_spec

_GRAPH_EXAMPLES = ("While", "If", "Case")


@dataclass(frozen=True)
class Order:
    request: Request
    spec_file: Path | None = None
    op: str | None = None
    layout: str | None = None
    into: Path | None = None
    category: str | None = None
    holder: str | None = None
    output: Path | None = None
    force: bool = False
    style: Style = Style()


@dataclass(frozen=True)
class Placed:
    root: Path
    spec: Spec
    style: Style
    notes: list[str]


def _checkout(order: Order) -> Checkout | None:
    if order.into is None:
        return None
    if order.output is not None:
        raise InputError.at("-o", _("--into already says where the operator goes. Give only one of them."))
    checkout = Checkout.at(order.into)
    if checkout is None and (around := Checkout.around(order.into / "operator")):
        raise InputError.at(
            order.into,
            _("this is not the root of ops-math or ops-nn. Give its root, {0}, and --category.", around.root),
        )
    return checkout


def _in_package(order: Order, into: Path) -> Placed:
    from opgen.cpu.folder import Folder
    from opgen.workflow.package import read_package

    if not any(next(into.glob(f"{above}op_host"), None) for above in ("", "*/", "*/*/")):
        raise InputError.at(
            into, _("this is not the root of ops-math or ops-nn, nor a project with op_host. Give one.")
        )
    folder = Folder.find(into)
    if folder.in_repository:
        raise InputError.at(into, _("this has the layout of ops-math and ops-nn. Give the checkout's root instead."))
    if order.spec_file or order.style.torch or _layout(order, None) != "project":
        raise InputError.at(
            "--into", _("only a package's three files are written. Leave out --spec, --layout and --torch.")
        )
    spec, files, notes = read_package(folder, order.request, order.op)
    return Placed(folder.root, spec, replace(order.style, packages={spec.op: files}), notes)


def _layout(order: Order, checkout: Checkout | None) -> str:
    asked = order.layout and order.layout.strip().lower().replace("_", "-")
    if asked and asked not in LAYOUTS:
        raise InputError.at("--layout", _("there is no layout '{0}'. {1}", order.layout, suggest(asked, LAYOUTS)))
    if checkout and asked not in (None, checkout.repository.name):
        raise InputError.at("--layout", _("{0} is {1}. Leave --layout out.", order.into, checkout.repository.name))
    layout = checkout.repository.name if checkout else asked or "project"
    for flag, given in (("--category", order.category), ("--copyright", order.holder)):
        if given is not None and layout not in REPOSITORIES:
            raise InputError.at(flag, _("this is for ops-math and ops-nn. Add --into CHECKOUT, or leave it out."))
    if layout != "project" and (order.request.tiling or "struct").strip().lower() != "struct":
        raise InputError.at("--tiling", _("the {0} layout has only struct tiling. Leave --tiling out.", layout))
    return layout


def _spec(order: Order, layout: str, choose: Chooser | None) -> tuple[Spec, list[str]]:
    request = replace(order.request, custom=layout not in REPOSITORIES)
    if order.spec_file is not None:
        return import_spec(order.spec_file, request, order.op, choose)
    if op_type_for(request.name, request.custom) in _GRAPH_EXAMPLES:
        return import_spec(shipped("examples") / f"{request.name.lower()}.yaml", request)
    spec = spec_from_flags(request)
    return spec, list(_unknown_name_notes(request.name, spec)) if spec.formula is None else []


def _unknown_name_notes(name: str, spec: Spec) -> Iterator[str]:
    inputs, outputs = (", ".join(tensor.name for tensor in side) for side in (spec.inputs, spec.outputs))
    yield _(
        "The catalogue has no '{0}', so this is a skeleton that computes nothing, from {1} to {2}.",
        name,
        inputs,
        outputs,
    )
    if near := catalogue.near_names(name):
        yield _("Near names in the catalogue: {0}. `opgen list` shows them all.", ", ".join(near))
    if similar := catalogue.similar(name):
        yield _("For the maths of {0}, add --formula {1}", similar.name, shlex.quote(similar.one_line))
    yield _("For a working kernel, give --formula. --inputs a,b names the inputs.")
    if not spec.is_elementwise:
        yield (
            _(
                "If all tensors have one shape, add --elementwise. "
                "Otherwise give each output a `shape:` in a file for --spec."
            )
        )


def _repository_notes(order: Order, spec: Spec, checkout: Checkout | None) -> list[str]:
    stem, notes = snake_case(spec.op), []
    if checkout is None:
        notes.append(
            _(
                "The licence notice is still to be added. "
                "Move the folder into a checkout's experimental/<category>/, and `opgen update` adds it."
            )
        )
    elif order.holder is None:
        notes.append(_("The licence headers name {0}; --copyright names another holder.", DEFAULT_HOLDER))
    if checkout and (other := checkout.built_in(stem)):
        notes.append(
            _("{0} is a built-in operator of the same name. Say in the pull request how yours differs.", other)
        )
    parameters: list[Tensor | Attr] = [*spec.tensors, *spec.attrs]
    if bare := [item.name for item in parameters if not item.description]:
        notes.append(
            _(
                "The documents have no real description of {0}, and reviewers ask for one. "
                "Give each a `description:` in opgen.yaml, and run `opgen update`.",
                ", ".join(dict.fromkeys(bare)),
            )
        )
    if pascal_case(stem) != spec.op:
        notes.append(
            _("The kernel test's build turns {0} back into {1}. Prefer that op type.", stem, pascal_case(stem))
        )
    return notes


def place(order: Order, choose: Chooser | None = None) -> Placed:
    checkout = _checkout(order)
    if order.into and checkout is None:
        return _in_package(order, order.into)
    style = replace(order.style, layout=_layout(order, checkout))
    spec, notes = _spec(order, style.layout, choose)
    spec = as_laid_out(spec, style)
    if style.repository is None:
        return Placed(order.output or Path(spec.op), spec, style, notes)
    stem = snake_case(spec.op)
    root = checkout.place_for(stem, order.category, order.force) if checkout else order.output or Path(stem)
    holder = " ".join((order.holder or DEFAULT_HOLDER).split())
    checkout = checkout or Checkout.around(root)
    style = replace(style, copyright=f"{datetime.date.today().year} {holder}", checkout=checkout)
    return Placed(root, spec, style, notes + _repository_notes(order, spec, checkout))
