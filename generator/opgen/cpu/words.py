"""The English that the C++ model puts into the details of a finding, as messages that can be translated."""

from __future__ import annotations

from opgen.i18n import _

_WORDS = (
    *(_("reads"), _("writes")),
    *(_("a TBuf's"), _("free"), _("allocated"), _("queued"), _("dequeued")),
    *(_("the user's part of the workspace"), _("the tiling data"), _("a tensor list"), _("an argument")),
    *(_("padding in bytes"), _("of an unknown type"), _("GEInitialize or ge::Session")),
    *(_("Compare into the mask register"), _("Select from the mask register"), _("reductions of integers")),
    *(_("flags between these units"), _("buffers at this position"), _("this copy between these memories")),
    *(_("this use of the UB on a cube core"), _("pointers into the cube unit's buffers"), _("bias table")),
    *(_("a kernel that writes before its type shows"), _("the cube's own calls on this SoC")),
    *(_("cross-core flags of mode 4"), _("the order of blocks under CFG_MDL"), _("this form of Matmul")),
    *(_("this form of LoadData"), _("this form of Mmad"), _("this form of Fixpipe")),
    *(_("SoftMax on NZ data, or with no SoftMaxShapeInfo"), _("row length"), _("run length"), _("byte offset")),
    _("sorting region proposals"),
    _("the size of the HBM"),
)


def as_message(detail: object) -> object:
    return next((word for word in _WORDS if word == detail), detail)
