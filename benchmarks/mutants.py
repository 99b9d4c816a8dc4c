"""Plants small faults in generated operators, and lists those that the default `opgen test` lets through.

Usage: python benchmarks/mutants.py [--each N] [--seed N] [OPERATOR...]
"""

from __future__ import annotations

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

import opgen
from opgen.cxx import outline

# Each pattern is here, with each of its paths.
OPERATORS = {
    "sinh": "sinh --dtype fp16 --soc ascend310b",
    "add": "add --dtype fp32",
    "gelu": "gelu --dtype fp32",
    "threshold": "cut --formula y=where(x<limit,x*x,2*x+z) --attr limit=1.5 --dtype fp16",
    "floor_div": "floor_div --dtype int32",
    "reduce_sum": "reduce_sum --dtype fp32",
    "softmax": "softmax --dtype fp16",
    "layer_norm": "layer_norm --dtype fp32",
    "swi_glu": "swi_glu --dtype fp16",
    "transpose": "transpose --dtype fp32",
    "gather": "gather --dtype fp32",
    "index_add": "index_add --dtype fp32",
    "cumsum": "cumsum --dtype fp32",
    "argsort": "argsort --dtype fp32",
    "matmul_bias": "matmul_bias --dtype fp16",
    "gemm": "gemm --dtype fp16",
}
_OTHER = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "+": "-", "-": "+", "*": "+", "/": "*"}
_OTHER |= {"Add": "Sub", "Sub": "Add", "Mul": "Add", "Div": "Mul", "Max": "Min", "Min": "Max", "Adds": "Muls"}
_OTHER |= {"Muls": "Adds", "LT": "LE", "LE": "LT", "GT": "GE", "GE": "GT", "EQ": "NE", "NE": "EQ"}
FAULTS: dict[str, list[tuple[str, Callable[[re.Match[str]], str]]]] = {
    "constant": [
        (r"(?<![\w.])\d+(?![\w.])", lambda found: str(int(found[0]) + 1)),
        (r"(?<![\w.])(\d+\.\d*(?:e-?\d+)?)f", lambda found: f"{float(found[1]) * 1.5 or 1.0!r}f"),
    ],
    "comparison": [(r"(?<= )(?:[<>]=?|[=!]=)(?= )|(?<=CMPMODE::)\w+", lambda found: _OTHER[found[0]])],
    "offset": [
        (r"(?<=\w)\[([a-z][^][]*)](?=[,)])", lambda found: f"[{found[1]} + 16]"),
        (r"(?<= )[-+*/](?= )", lambda found: _OTHER[found[0]]),
    ],
    "count": [(r"(?<=, )(\w*(?:[cC]ount|[lL]ength|size|cols|rows)\w*)(?=\);)", lambda found: f"{found[1]} - 1")],
    "operand": [
        (r"\b(Adds?|Sub|Muls?|Div|Max|Min)(?=\()", lambda found: _OTHER[found[0]]),
        (r"\b((?:Add|Sub|Mul|Div|Max|Min)\(\w+), (\w+), (?!\2,)(\w+),", lambda f: f"{f[1]}, {f[2]}, {f[2]},"),
    ],
    # The compiler puts the vector unit's barriers back.
    "dropped": [(r"(?<=    )(?!PipeBarrier<PIPE_V>|return)[\w.]+(?:<[^>]*>)?(?:\(.*\)| [-+*]?= .*);", lambda _: ";")],
}  # fmt: skip
NEUTRAL = yaml.safe_load(Path(__file__).with_name("neutral_mutants.yaml").read_text())


@dataclass(frozen=True)
class Mutant:
    kind: str
    path: Path
    number: int
    line: str
    text: str

    @property
    def is_neutral(self) -> bool:
        return any(re.search(pattern, self.line) for patterns in NEUTRAL.values() for pattern in patterns)


def mutants_of(path: Path) -> Iterator[Mutant]:
    """In the functions of a kernel, and in those of the host that plan its work."""
    text = path.read_text()
    code, functions = outline.code_of(text), [found for found in outline.definitions(text) if found.is_function]
    for function in (f for f in functions if f.on_device or not re.search("Infer|Custom", f.name)):
        for kind, (pattern, change) in ((kind, fault) for kind, faults in FAULTS.items() for fault in faults):
            for found in re.compile(pattern).finditer(code, function.open, function.close):
                changed, number = (
                    text[: found.start()] + change(found) + text[found.end() :],
                    outline.line_at(text, found.start()),
                )
                line = changed.split("\n")[number - 1].partition("//")[0].strip()
                if changed != text:
                    yield Mutant(
                        kind,
                        path,
                        number,
                        f"no {text[found.start() : found.end()]}" if kind == "dropped" else line,
                        changed,
                    )


def outcome(folder: Path, mutant: Mutant) -> str:
    original = mutant.path.read_text()
    mutant.path.write_text(mutant.text)
    try:
        report = opgen.test(folder)
    finally:
        mutant.path.write_text(original)
    if any(found.code == "compile-error" for found in report.findings):
        return "invalid"
    if report.exit_code == 1:
        return "caught"
    return "neutral" if mutant.is_neutral else "warned" if report.findings else "survived"


def try_operator(name: str, folder: Path, each: int, seed: int) -> Counter[str]:
    subprocess.run(
        [sys.executable, "-m", "opgen", "new", *OPERATORS[name].split(), "-o", folder], check=True, capture_output=True
    )
    if (report := opgen.test(folder)).findings or not report.ok:
        raise SystemExit(f"{name} does not pass as it is")
    rng, counts = random.Random(f"{seed} {name}"), Counter[str]()
    pools: dict[str, list[Mutant]] = {}
    for mutant in (mutant for path in sorted(folder.glob("op_[hk]*/*.cpp")) for mutant in mutants_of(path)):
        pools.setdefault(mutant.kind, []).append(mutant)
    while counts.total() - counts["invalid"] < each and (kinds := [pool for pool in pools.values() if pool]):
        pool = kinds[counts.total() % len(kinds)]
        mutant = pool.pop(rng.randrange(len(pool)))
        counts[result := outcome(folder, mutant)] += 1
        if result in ("survived", "warned"):
            print(f"{result}: {name} {mutant.path.relative_to(folder)}:{mutant.number}: {mutant.line}", flush=True)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=36, help="mutants of each operator")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("operators", nargs="*", default=list(OPERATORS))
    options, total = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.operators:
            total += try_operator(name, Path(scratch, name), options.each, options.seed)
    faults = total["caught"] + total["warned"] + total["survived"]
    print(
        f"{total['caught']} of {faults} caught ({total['caught'] / faults:.1%}), and {total['warned']} more warned of."
    )
    print(f"Set aside: {total['neutral']} that change no result, and {total['invalid']} that do not compile.")


if __name__ == "__main__":
    main()
