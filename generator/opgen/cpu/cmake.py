"""What a folder's CMakeLists.txt files say of its build. They are read, with default settings, and never run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgen.base.files import read_source
from opgen.cpu.build_flags import MACRO, BuildFlags
from opgen.targets.socs import Soc, find_chip

_TOKEN = re.compile(r'#\[\[.*?]]|#[^\n]*|[()]|(?:"(?:\\.|[^"\\])*"|\\.|[^\s()#"\\])+', re.DOTALL)
_FALSE = re.compile(r"|0|OFF|NO|FALSE|N|IGNORE|.*NOTFOUND", re.IGNORECASE)
_FOR_KERNELS = ("add_ops_compile_options", "npu_op_kernel_options", "add_kernel_sources", "ascendc_compile_")
_NOT_THE_CODES = ("_GLIBCXX_", "google=", "_FORTIFY_SOURCE", "ASCENDC_CPU_DEBUG", "__CCE_KT_TEST__", "DTYPE_")
_MOST_TEXT = 100_000  # of a variable, which may double at each line


@dataclass(frozen=True)
class Command:
    name: str
    words: Sequence[str]
    folder: Path

    def after(self, keyword: str) -> list[str]:
        """The words between this keyword and the next."""
        rest = self.words[self.words.index(keyword) + 1 :] if keyword in self.words else []
        ends = (i for i, word in enumerate(rest) if re.fullmatch(r"[A-Z][A-Z_]{2,}", word))
        return list(rest[: next(ends, None)])


def _calls(text: str) -> Iterator[tuple[str, list[str]]]:
    name, words, depth = "", list[str](), 0
    for token in (token for token in _TOKEN.findall(text) if token[0] != "#"):
        if token == "(":
            depth += 1
        elif token == ")" and depth:
            if (depth := depth - 1) == 0:
                yield name.lower(), words
                words = []
        elif depth:
            words.append(token)
        else:
            name = token


def _holds(words: Sequence[str], variables: dict[str, str]) -> bool:
    for joint, combine in (("OR", any), ("AND", all)):
        if joint in words:
            at = words.index(joint)
            return combine(_holds(part, variables) for part in (words[:at], words[at + 1 :]))
    match words:
        case ["NOT", *rest]:
            return not _holds(rest, variables)
        case ["DEFINED", name]:
            return name in variables
        case [left, "STREQUAL" | "EQUAL", right]:
            return variables.get(left, left) == variables.get(right, right)
        case [word]:
            return not _FALSE.fullmatch(
                variables.get(word, word if re.fullmatch(r"(?i)\d+|ON|YES|TRUE|Y", word) else "")
            )
    return False


def _expanded(word: str, variables: dict[str, str]) -> list[str]:
    text = re.sub(r'\\(.)|"', r"\1", word)
    text = re.sub(r"\$\{(\w+)}", lambda found: variables.get(found[1], ""), text)[:_MOST_TEXT]
    return [part for part in text.split(";") if part or word[0] == '"']


def _commands(folder: Path, variables: dict[str, str]) -> Iterator[Command]:
    """Those that would run, outside functions and loops."""
    path = folder / "CMakeLists.txt"
    variables |= dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), folder.as_posix())
    blocks: list[tuple[bool, bool]] = []  # whether it runs, and whether an earlier branch did
    for name, given in _calls(read_source(path) if path.is_file() else ""):
        words = [part for word in given for part in _expanded(word, variables)]
        if name in ("if", "function", "macro", "foreach", "while"):
            blocks.append((runs := name == "if" and _holds(words[:40], variables), runs))
        elif name in ("elseif", "else") and blocks:
            runs = not blocks[-1][1] and (name == "else" or _holds(words[:40], variables))
            blocks[-1] = runs, runs or blocks[-1][1]
        elif name.startswith("end"):
            del blocks[-1:]
        elif words and all(runs for runs, _taken in blocks):
            if name == "set" and "CACHE" in words[1:]:
                variables.setdefault(words[0], ";".join(words[1 : words.index("CACHE", 1)]))
            elif name == "set":
                variables[words[0]] = ";".join(words[1:])
            elif name == "option":
                variables.setdefault(words[0], [*words, "OFF", "OFF"][2])
            elif name == "list" and words[0] == "APPEND" and words[1:]:
                variables[words[1]] = ";".join([variables.get(words[1], ""), *words[2:]])
            yield Command(name, words, folder)


def commands(root: Path, subfolders: Sequence[str] = ("op_host", "op_kernel")) -> list[Command]:
    variables = dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), root.as_posix())
    found = list(_commands(root, variables))
    return found + [command for name in subfolders for command in _commands(root / name, dict(variables))]


def is_for_kernels(command: Command) -> bool:
    return command.name.startswith(_FOR_KERNELS) or command.folder.name == "op_kernel"


def is_for_soc(command: Command, soc: Soc) -> bool:
    chips = [find_chip(unit) for key in ("COMPUTE_UNITS", "COMPUTE_UNIT") for unit in command.after(key)]
    return not chips or any(chip and chip.soc.npu_arch == soc.npu_arch for chip in chips)


def auto_sync(found: Sequence[Command], soc: Soc) -> bool:
    """Whether the compiler still orders vector calls and scalar accesses. The last word on it counts."""
    options = (
        c for c in found if is_for_soc(c, soc) and re.search("options|kernel_sources|_FLAGS", c.name + c.words[0])
    )
    said = re.findall(r"(?:--cce-auto-sync=|\bAUTO_SYNC )(\w+)", " ".join(w for c in options for w in c.words))
    return not (said and _FALSE.fullmatch(said[-1]))


def flags_of(found: Sequence[Command]) -> BuildFlags:
    defines, includes = [], []
    for command in found:
        # A generator expression is taken for its value, unless it is for one configuration.
        words = [re.sub(r"^\$<\$<COMPILE_LANGUAGE:\w+>:|^SHELL:", "", word).rstrip(">") for word in command.words]
        words = words[1:] if command.name.startswith(("target_", "ascendc_")) else words
        words = [word for word in words if word not in ("PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER")]
        if command.name.endswith("compile_definitions"):
            defines += [word.removeprefix("-D") for word in words]
        elif command.name.endswith("include_directories"):
            includes += [command.folder / word for word in words]
        elif re.search("options|definitions|kernel_sources", command.name) or re.fullmatch(
            r"CMAKE_\w+_FLAGS", "".join(words[:1])
        ):
            options = [option for word in words for option in word.split()]
            defines += [option[2:] for option in options if option.startswith("-D")]
            includes += [command.folder / option[2:] for option in options if option.startswith("-I")]
    return BuildFlags(
        tuple(define for define in defines if MACRO.fullmatch(define) and not define.startswith(_NOT_THE_CODES)),
        # An installed toolkit's headers must not replace the model's.
        tuple(
            path
            for path in includes
            if os.path.isdir(path) and not re.search("ascend-toolkit|/Ascend/", str(path)) and len(path.parts) > 2
        ),
    )
