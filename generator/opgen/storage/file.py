"""A file that is to be written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class File:
    data: bytes
    executable: bool = False
