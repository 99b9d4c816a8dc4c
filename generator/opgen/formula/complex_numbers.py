"""Arithmetic on complex64, as arithmetic on its real and imaginary parts. Only `real`, `imag` and `complex` remain."""

from __future__ import annotations

from collections.abc import Callable

from opgen.formula.graph import Node
from opgen.formula.promotion import COMPLEX, TypeProblem, const, of_parts, parts_of
from opgen.i18n import _

FUNCTIONS = ("real", "imag", "conj", "angle", "complex")  # these take real numbers too


def apply_complex(op: str, args: list[Node], apply: Callable[..., Node]) -> Node:
    """`apply` types an operation on real numbers."""
    (a, b), (c, d) = parts_of(args[0]), parts_of(args[-1])
    is_real = [arg.dtype != COMPLEX for arg in args]

    def product(c: Node, d: Node) -> tuple[Node, Node]:
        return apply("sub", apply("mul", a, c), apply("mul", b, d)), apply(
            "add", apply("mul", a, d), apply("mul", b, c)
        )

    match op:
        case "real" | "conj" if is_real[0]:
            return args[0]
        case "real" | "imag":
            return a if op == "real" else b
        case "complex" if all(is_real):
            return of_parts(a, c)
        case "conj" | "neg":
            return of_parts(a if op == "conj" else apply("neg", a), apply("neg", b))
        case "abs" | "angle":
            return apply("hypot", a, b) if op == "abs" else apply("atan2", b, a)
        case "add" | "sub":
            return of_parts(apply(op, a, c), apply(op, b, d))
        case "mul" | "div" if is_real[1]:
            return of_parts(apply(op, a, c), apply(op, b, c))
        case "mul" | "square":
            return of_parts(apply("mul", a, c), apply("mul", a, d)) if is_real[0] else of_parts(*product(c, d))
        case "div":  # with the divisor scaled first, its squares neither overflow nor vanish
            scale = apply("max", apply("abs", c), apply("abs", d))
            c, d = apply("div", c, scale), apply("div", d, scale)
            size = apply("mul", apply("add", apply("mul", c, c), apply("mul", d, d)), scale)
            return of_parts(*(apply("div", part, size) for part in product(c, apply("neg", d))))
        case "pow" if args[1] is const(2):
            return apply_complex("square", args[:1], apply)
        case "exp":
            return of_parts(*(apply("mul", apply("exp", a), apply(turn, b)) for turn in ("cos", "sin")))
        case "eq" | "ne":
            return apply("and" if op == "eq" else "or", apply(op, a, c), apply(op, b, d))
        case "isnan" | "isinf" | "isfinite":
            return apply("and" if op == "isfinite" else "or", apply(op, a), apply(op, b))
    raise TypeProblem(_("{0} does not take complex numbers. Use real(z), imag(z) or abs(z).", op))
