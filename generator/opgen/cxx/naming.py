"""Spelling names as CANN and the generated C++ do."""

import re


def snake_case(op_type: str) -> str:
    """The name of the kernel file and entry. It cannot be reversed: ReLU gives re_lu."""
    return re.sub(r"(?<=[^A-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", op_type).lower()


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def camel_case(name: str) -> str:
    pascal = pascal_case(name)
    return pascal[:1].lower() + pascal[1:]


def unused(name: str, taken: set[str]) -> str:
    """The name, with a number if it is taken. It is taken afterwards."""
    found = next(candidate for i in range(len(taken) + 1) if (candidate := f"{name}{i or ''}") not in taken)
    taken.add(found)
    return found
