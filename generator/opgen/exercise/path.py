"""The graded path of `opgen list --exercises`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from opgen.base.files import shipped_yaml
from opgen.spec.names import op_type_for


@dataclass(frozen=True)
class Exercise:
    level: int
    name: str
    about: str
    new: str  # the two commands
    test: str


def exercises() -> list[Exercise]:
    return [
        Exercise(
            row["level"],
            row["name"],
            row["about"],
            f"opgen new {row['name']} {row['new']}",
            f"opgen test {row['new'].partition(' -o ')[2] or op_type_for(row['name'], True)} {row['test']}".strip(),
        )
        for row in shipped_yaml(Path(__file__).with_name("path.yaml"))
    ]
