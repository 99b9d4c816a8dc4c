"""How the C++ tells dtype columns apart: by template parameters in the kernel, and by ge::DataType on the host."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from opgen.cxx.naming import pascal_case
from opgen.spec.model import Column, Spec
from opgen.spec.signature import Port, Signature
from opgen.targets.dtypes import DTYPES


@dataclass(frozen=True)
class TypeParameter:
    name: str
    port: Port  # the tensor whose dtype it is; others may share it

    @property
    def variable(self) -> str:
        return self.name.replace("T", "dtype")

    @property
    def always_there(self) -> bool:
        return self.port.tensor.kind != "optional"


def choice(cases: Sequence[tuple[str, Any]]) -> str:
    """A chain of ?: over conditions and values. The last value needs no condition."""
    by_value: dict[Any, dict[str, None]] = {}
    for condition, value in cases:
        by_value.setdefault(value, {})[condition] = None
    *tested, (last, _) = by_value.items()
    return "".join(f"{any_of(list(conditions))} ? {value} : " for value, conditions in tested) + str(last)


def any_of(conditions: list[str]) -> str:
    return " || ".join(f"({c})" if " && " in c and len(conditions) > 1 else c for c in conditions)


class Types:
    def __init__(self, spec: Spec, used: Sequence[str], direct: bool) -> None:
        """`used` names the tensors that the kernel touches."""
        self.columns, self.direct = spec.all_columns(), direct
        self._by_row: dict[tuple[str, ...], TypeParameter] = {}
        for port in sorted(Signature(spec).ports, key=lambda port: port.tensor.kind == "optional"):
            row = self._row(port.name)
            if port.name in used and len(set(row)) > 1 and row not in self._by_row:
                self._by_row[row] = TypeParameter(f"T{len(self._by_row) + 1 if self._by_row else ''}", port)
        self.parameters = list(self._by_row.values())
        self.known = [parameter for parameter in self.parameters if parameter.always_there]
        self.needs_stored_alias = any("bool" in row for row in self._by_row)

    def _row(self, name: str) -> tuple[str, ...]:
        return tuple(column.dtypes[name] for column in self.columns)

    def element(self, name: str) -> str:
        """The type of a tensor's elements in the kernel."""
        row = self._row(name)
        if row not in self._by_row:
            return DTYPES[row[0]].held.cpp
        return f"Stored<{self._by_row[row].name}>" if "bool" in row else self._by_row[row].name

    def kernel_test(self, column: Column, macros: bool = False) -> str:
        return " && ".join(
            f"std::is_same_v<{p.port.dtype_macro if macros else p.name}, {DTYPES[column.dtypes[p.port.name]].cpp}>"
            for p in (self.known if macros else self.parameters)
        )

    def stand_in(self, parameter: TypeParameter) -> str:
        """A type for an absent optional tensor, which has no DTYPE_ macro, that makes a column with the others."""
        cases = {self.kernel_test(c, macros=True): DTYPES[c.dtypes[parameter.port.name]].cpp for c in self.columns}
        *tested, (_, result) = cases.items()
        for condition, cpp in reversed(tested):
            result = f"std::conditional_t<{condition}, {cpp}, {result}>"
        return result

    def host_test(self, column: Column) -> str:
        """Equal for the columns that the host cannot tell apart."""
        if self.direct:
            return self.kernel_test(column)
        return " && ".join(f"{p.variable} == ge::DT_{DTYPES[column.dtypes[p.port.name]].suffix}" for p in self.known)

    @cached_property
    def host_columns(self) -> dict[str, str]:
        """By that test, the name of a value of the host's `enum class Column`."""
        columns = {self.host_test(column): column for column in self.columns}
        return {
            test: pascal_case("_".join(DTYPES[column.dtypes[p.port.name]].short for p in self.parameters) or "only")
            for test, column in columns.items()
        }

    def column_name(self, column: Column) -> str:
        return f"Column::{self.host_columns[self.host_test(column)]}"

    def on_host(self, value: Callable[[Column], int]) -> str:
        """A number that depends on the column. Columns that the host cannot tell apart get the largest."""
        largest: dict[str, int] = {}
        for column in self.columns:
            test = f"call.column == {self.column_name(column)}"
            largest[test] = max(largest.get(test, 0), value(column))
        return choice(list(largest.items()))
