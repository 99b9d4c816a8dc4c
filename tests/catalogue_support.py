"""A catalogue entry on every SoC and dtype that it claims."""

from opgen import catalogue
from opgen.base.errors import InputError
from opgen.patterns import make_plan
from opgen.render.style import Style
from opgen.spec.flags import Request, spec_from_flags
from opgen.spec.model import SocConfig, SocEntry
from opgen.targets.socs import SOCS
from opgen.workflow.project import write_project


def accepted(spec, column, soc):
    config = SocConfig(dtypes={name: (dtype,) for name, dtype in column.dtypes.items()})
    try:
        make_plan(spec.model_copy(update={"socs": (SocEntry(name=soc, config=config),)}))
    except InputError:
        return False
    return True


def widest(name, socs=tuple(SOCS), dtypes=None):
    """One operator that has, on each SoC, those of the entry's dtypes that `opgen new` accepts there."""
    claimed = [d for d in catalogue.entries()[name].dtypes if dtypes is None or d in dtypes]
    spec = spec_from_flags(Request(name, claimed, ["ascend950"]))
    entries = []
    for soc in socs:
        able = [column for column in spec.columns() if accepted(spec, column, soc)]
        rows = {tensor.name: tuple(column.dtypes[tensor.name] for column in able) for tensor in spec.tensors}
        entries += [SocEntry(name=soc, config=SocConfig(dtypes=rows))] if able else []
    return spec.model_copy(update={"socs": tuple(entries)})


def in_few_operators(name, dtypes):
    """Some dtypes are refused together, as complex64 and uint64 are where a kernel computes."""
    try:
        make_plan(spec := widest(name, dtypes=dtypes))
    except InputError:
        if len(dtypes) == 1:
            raise
        return [*in_few_operators(name, dtypes[:-1]), *in_few_operators(name, dtypes[-1:])]
    return [spec]


def write(spec, folder):
    write_project(folder, spec, Style())
    return folder
