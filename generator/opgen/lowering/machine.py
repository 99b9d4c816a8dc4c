"""From the language's types to those of the vector unit.

Floats compute in fp32. Integers compute in int32, or in int64 if that cannot hold them, and wrap to their own type
only where the high bits would show. Truth values are bit masks.
"""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import replace

from opgen.formula import language
from opgen.formula.graph import Level, Node, Note, Notes, annotate, node, walk
from opgen.lowering.integers import IntegerBuilder
from opgen.lowering.program import ANY_FLOAT
from opgen.lowering.vector import EXACT, is_small, number
from opgen.targets.dtypes import DTYPES, stored_type
from opgen.targets.socs import Soc

_NARROW = ("int8", "uint8", "int16", "uint16")
_IN_MORE_BITS = (*_NARROW, "uint32")
_WRAPPING = ("add", "sub", "mul", "neg", "shl", "invert")  # their low bits depend only on low bits
_BITWISE = ("bitand", "bitor")


def machine_type(dtype: str) -> str:
    return {
        "float": "float32",
        "bool": "mask",
        **dict.fromkeys(("uint32", "int64", "uint64", "complex64"), "int64"),
    }.get(dtype, "int32")


def unrounded(root: Node) -> Node:
    """An output's value before the cast to its float dtype."""
    if root.op == "cast" and root.dtype == "float":
        return root.args[0] if root.args[0].dtype == "float" else node("cast", root.args, "float")
    return root


class Machine(IntegerBuilder):
    def __init__(self, soc: Soc, dtypes: Mapping[str, str], notes: Notes, maybe_fp32: Container[str] = ()) -> None:
        """`maybe_fp32` names the tensors of ANY_FLOAT that are fp32 in some column."""
        super().__init__(soc)
        self.dtypes, self.maybe_fp32 = dtypes, maybe_fp32
        self.source_notes = notes
        self.notes: Notes = {}
        self.values: dict[Node, Node] = {}
        self.unwrapped: set[Node] = set()  # narrow integers whose high bits may be wrong

    def value(self, root: Node) -> Node:
        """The machine node of a typed node."""
        for n in walk([root], skip=self.values):
            self.values[n] = self.host_term(n) if n.level <= Level.HOST else self.operation(n)
            if n.args and n.level > Level.HOST:
                self.note(self.values[n], n)
        return self.exact(root)

    def note(self, value: Node, source: Node) -> None:
        note = self.source_notes.get(source, Note())
        for n in walk([value], skip=self.notes):
            loads = not n.args or n.op in ("fill", "spread") or (n.op in ("convert", "widen") and not n.args[0].args)
            self.notes[n] = Note() if loads else note if n is value else replace(note, name="")

    def host_term(self, n: Node) -> Node:
        if n.dtype in ("string", "list"):
            return n
        if n.dtype == "bool":
            return self.compare("eq", self.host_term(node("cast", [n], "float")), number(1, "float32"))
        if n.op == "cast" and n.args[0].op == "const":
            return number(n.args[0].value, machine_type(n.dtype))
        return number(n.value, machine_type(n.dtype)) if n.op == "const" else node("host", (), machine_type(n.dtype), n)

    def exact(self, n: Node) -> Node:
        return self.wrap(self.values[n], n.dtype) if n in self.unwrapped else self.values[n]

    def wrap(self, value: Node, dtype: str) -> Node:
        low, high = DTYPES[dtype].limits
        shifted = self.binary("add", value, number(-low, value.dtype)) if low else value
        bits = self.binary("bitand", shifted, number(high - low, value.dtype))
        return self.binary("add", bits, number(low, value.dtype)) if low else bits

    def operation(self, n: Node) -> Node:
        if n.op in ("input", "single"):
            return self.load(n)
        if n.op == "add_n":
            if n.dtype in _IN_MORE_BITS:
                self.unwrapped.add(n)
            return node("buffer", (), machine_type(n.dtype), n)
        if n.op in ("call", "polynomial"):
            return node(n.op, [self.tensor(self.values[arg]) for arg in n.args], "float32", n.value)
        if n.op in ("buffer", "position", "spread"):
            value = {"position": "Positions", "spread": "Spread"}.get(n.op, n.value)
            return node(n.op, [self.values[arg] for arg in n.args], machine_type(n.dtype), value)
        if n.op == "fold":
            return node("fold", [self.tensor(self.values[n.args[0]])], "float32", n.value)
        if n.op == "cast":
            return self.cast(n)
        lazy = n.op in (*_WRAPPING, *_BITWISE, "where", "choose")
        args = [self.values[arg] if lazy else self.exact(arg) for arg in n.args]
        if n.dtype in _IN_MORE_BITS and (n.op in _WRAPPING or (lazy and any(arg in self.unwrapped for arg in n.args))):
            self.unwrapped.add(n)
        if n.op in language.COMPARISONS:
            return self.comparison(n.op, *args)
        if n.op in language.ROUNDINGS:
            return self.rounding(n.op.replace("round", "rint"), args[0], small=n.value == "small")
        match n.op:
            case "choose":
                arms = [self.tensor(arm) for arm in args[1:]]
                return node("choose", arms, arms[0].dtype, n.args[0])
            case "where":
                return self.where(*args)
            case "and" | "or":
                return node(f"bit{n.op}", args, "mask")
            case "not":
                return self.flip(args[0])
            case "neg":
                return self.negate(args[0])
            case "real" | "imag":
                return self.view(self.words(args[0])[n.op == "imag"], "float32")
            case "complex":
                return self.tensor(self.pair(*(self.view(part, "int32") for part in args)))
            case "gcd":
                self.unwrapped |= {n} if n.dtype in _NARROW else set()  # that of -128 and 0 is 128
                dtype = "uint64" if n.dtype == "uint64" else args[0].dtype
                return self.view(
                    node("gcd", (self.view(arg, dtype) for arg in map(self.tensor, args)), dtype), args[0].dtype
                )
            case "saturate":  # an int64 as an int32
                return self.convert(self.tensor(args[0]), "int32", "trunc")
            case "bits":
                return self.view(args[0], machine_type(n.dtype))
            case "min" | "max" if args[0].dtype == "int32" and all(map(is_small, args)):
                return self.convert(self.binary(n.op, *map(self.as_float, args)), "int32", EXACT)
        return self.unary(n.op, args[0]) if len(args) == 1 else self.binary(n.op, *args)

    def load(self, n: Node) -> Node:
        stored, wanted = stored_type(self.dtypes[n.value]), machine_type(n.dtype)
        if n.op == "single":
            value = node("single", (), "int32" if wanted == "mask" else wanted, (n.value, stored))
        else:
            value = self.widen(node("input", (), stored, n.value), "float32" if wanted == "mask" else wanted)
        return self.compare("ne", self.as_float(value), number(0, "float32")) if wanted == "mask" else value

    def widen(self, raw: Node, wanted: str) -> Node:
        if raw.dtype == ANY_FLOAT:
            return node("widen", [raw], "float32")
        if raw.dtype == "complex64":  # it moves as the 64 bits that it is
            return self.view(raw, "int64")
        if raw.dtype in ("uint16", "uint32", "uint64"):  # few calls take these, so their bits go as the signed type's
            signed = self.widen(self.view(raw, raw.dtype[1:]), wanted)
            return signed if raw.dtype == "uint64" else self.wrap(signed, raw.dtype)
        if raw.dtype in ("int8", "uint8"):
            raw = self.convert(raw, "float16", EXACT)
        elif raw.dtype == "int16" and not self.soc.apis.get("Cast.int16.float32"):
            # The only cast goes to fp16, which holds each byte exactly but not both.
            parts = [self.binary("bitand", raw, number(bits, "int16")) for bits in (-256, 255)]
            raw = self.binary(
                "add", *(self.convert(self.convert(p, "float16", EXACT), "float32", EXACT) for p in parts)
            )
        elif raw.dtype == "int16":
            raw = self.convert(raw, "float32", EXACT)
        return self.convert(raw, wanted, EXACT)

    def cast(self, n: Node) -> Node:
        source, wanted = n.args[0], machine_type(n.dtype)
        if n.dtype in _IN_MORE_BITS and source.dtype in DTYPES and DTYPES[source.dtype].is_int:
            low, high = DTYPES[n.dtype].limits
            if not low <= DTYPES[source.dtype].limits[0] <= DTYPES[source.dtype].limits[1] <= high:
                self.unwrapped.add(n)
                narrower = DTYPES[n.dtype].size <= DTYPES[source.dtype].size
                return self.resized(self.values[source] if narrower else self.exact(source), wanted)
        value = self.exact(source)
        if value.dtype == "mask":
            value = self.select(value, number(1, "float32"), number(0, "float32"))
            return self.convert(value, wanted, EXACT)
        if n.dtype == "float":
            value = self.as_float(value)
            return self.convert(self.convert(value, n.value), "float32", EXACT) if n.value else value
        if value.dtype == "float32" and n.dtype in _NARROW:
            low, high = DTYPES[n.dtype].limits
            value = self.binary("min", self.binary("max", value, number(low, "float32")), number(high, "float32"))
        if value.dtype == "float32" and n.dtype == "uint32":
            whole = self.convert(self.binary("max", value, number(0, "float32")), wanted, "trunc")
            return self.binary("min", whole, number(DTYPES[n.dtype].limits[1], wanted))
        return self.resized(value, wanted)

    def resized(self, value: Node, dtype: str) -> Node:
        if (value.dtype, dtype) != ("int64", "int32"):
            return self.convert(value, dtype, "trunc")
        # Cast saturates, and NumPy wraps.
        return self.words(value)[0] if self.is_wide(value) else self.convert(self.wrap(value, dtype), dtype, "trunc")

    def rounding(self, mode: str, value: Node, small: bool) -> Node:
        value = self.tensor(value)
        if self.soc.apis.get("Cast.float32.float32"):
            return node("convert", [value], "float32", mode)
        whole = node("convert", [node("convert", [value], "int32", mode)], "float32", "rint")
        if small:
            return whole
        return self.select(self.compare("lt", self.unary("abs", value), number(2**23, "float32")), whole, value)

    def stored(self, root: Node, name: str) -> Node:
        """An output's value, in the dtype that goes to GM."""
        dtype = self.dtypes[name]
        if dtype == ANY_FLOAT:
            return node("narrow", [self.tensor(self.value(unrounded(root)))], ANY_FLOAT, name)
        source = root.args[0] if root.op == "cast" and root.dtype == "float" else root
        if source.op == "input" and self.dtypes[source.value] == dtype:
            return node("input", (), stored_type(dtype), source.value)
        value = (dtype == "int16" and self.native_int16(root)) or self.narrow(self.value(root), dtype)
        value = self.tensor(value)
        annotate(self.notes, value, self.source_notes.get(root, Note()))
        return value

    def narrow(self, value: Node, dtype: str) -> Node:
        if dtype == "complex64":
            return self.view(value, dtype)
        if dtype in ("uint16", "uint32", "uint64"):
            signed = self.wrap(value, "int16") if dtype == "uint16" else self.resized(value, dtype[1:])
            return self.view(self.tensor(self.narrow(signed, dtype[1:])), dtype)
        if dtype == "bool":
            value = self.select(value, number(1, "float32"), number(0, "float32"))
        if dtype in ("bool", "int8", "uint8"):
            return self.convert(self.convert(self.as_float(value), "float16", EXACT), stored_type(dtype), EXACT)
        if value.op == "convert" and value.args[0].dtype == dtype and value.value == EXACT:
            return value.args[0]
        return self.convert(value, dtype, EXACT if dtype == "int16" else "rint")

    def native_int16(self, root: Node) -> Node | None:
        """The whole expression in int16 calls, if it has nothing else."""
        values: dict[Node, Node] = {}
        for n in walk([root]):
            args = [values[arg] for arg in n.args]
            if n.dtype != "int16":
                return None
            if n.op in ("const", "input"):
                values[n] = node(n.op, (), "int16", n.value)
            elif n.op in ("add", "sub", "mul", "min", "max", *_BITWISE):
                values[n] = self.binary(n.op, *args)
            elif n.op in ("neg", "invert"):
                values[n] = self.negate(args[0]) if n.op == "neg" else self.unary(n.op, args[0])
            else:
                return None
        return values[root]
