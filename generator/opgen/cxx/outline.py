"""The functions and types of a C++ file, found by matching braces. It serves text that may not compile.

Macros are not expanded. A name in capitals before `(` is taken for one, unless it has a return type or names the class.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

_SPLICES = r"(?:\\\r?\n)*"
_LEXEME = re.compile(
    rf"""(?P<comment> /{_SPLICES}/(?:\\\r?\n|[^\n])* | /{_SPLICES}\*.*?(?:\*{_SPLICES}/|\Z) | \A\ufeff )
    | (?P<string> (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{{0,16}})\(.*?\)(?P=fence)"
        | "(?:\\\r\n|\\.|[^"\\\n])*" | '(?:\\\r\n|\\.|[^'\\\n])*' )
    | \d(?:'?\w|\.)* | \w+  # whole words, so that neither 1'000 nor OTHER"(" opens a literal
    """,
    re.DOTALL | re.VERBOSE,
)
_DIRECTIVE = re.compile(r"(?m)^[^\S\n]*#[^\S\n]*(\w*)((?:\\\r?\n|.)*)")
_TOKEN = re.compile(r"operator\b\s*(?:\(\s*\)|\[\s*\]|[-+*/%^&|~!=<>,]+|[\w\s:<>*&\[\]]*)|\w+|::|->|<<|[<>=!]=|[^\s\\]")
_PAIRS = {"{": "{}", "(": "()", "[": "[]"}
_TYPE_KEYS = ("class", "struct", "union", "enum")
_NOT_A_NAME = re.compile(r"__\w+__|__declspec|alignas|decltype|noexcept|throw|requires|if|for|while|switch|catch|\W.*")
_IN_BRACKETS = re.compile(r"\(\s*[*&][\s*&]*(\w+)\s*\(")  # as in void (*Handler(int))(int)
_MACRO_LINES = re.compile(r"(?:[A-Z][A-Z\d_]+\s*\((?:[^()]|\([^()]*\))*\)[^\S\n]*\n\s*)*")


@dataclass(frozen=True)
class Definition:
    name: str
    is_function: bool
    head: str
    start: int  # offsets: of the head, of the opening brace and of the closing one
    open: int
    close: int

    @property
    def on_device(self) -> bool:
        return self.is_function and bool(re.search(r"__(aicore|global|vector)__", self.head))


@dataclass(frozen=True)
class _Branch:
    start: int
    end: int
    is_dead: bool  # under #if 0, or after #if 1


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """With spaces in the spans, which may overlap."""
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [text[done:start], re.sub(r"[^\n]", " ", text[max(start, done) : end])]
        done = max(done, end)
    return "".join(parts) + text[done:]


class _Text:
    """What the preprocessor sees in a source: the spans of its comments, strings, directives and branches."""

    def __init__(self, source: str) -> None:
        self.comments: list[tuple[int, int]] = []
        self.strings: list[tuple[int, int]] = []
        # Their line breaks go too, since those do not end a directive.
        self.directives = list(_DIRECTIVE.finditer(_LEXEME.sub(self._note, source)))
        self.conditionals = list(self._conditionals())
        self.dead = [(b.start, b.end) for branches in self.conditionals for b in branches if b.is_dead]
        self.not_code = [*self.comments, *self.strings, *self.dead, *(found.span() for found in self.directives)]

    def _note(self, lexeme: re.Match[str]) -> str:
        if not (lexeme["comment"] or lexeme["string"]):
            return lexeme[0]
        (self.comments if lexeme["comment"] else self.strings).append(lexeme.span())
        return (" " if lexeme["comment"] else '"') * len(lexeme[0])

    def _conditionals(self) -> Iterator[list[_Branch]]:
        """The branches of each #if, inner ones first."""
        unclosed: list[list[re.Match[str]]] = []
        for directive in self.directives:
            if directive[1].startswith("if"):
                unclosed.append([directive])
            elif directive[1].startswith(("el", "endif")) and unclosed:
                unclosed[-1].append(directive)
            if directive[1] == "endif" and unclosed:
                marks, branches, taken = unclosed.pop(), [], False
                for mark, following in zip(marks, marks[1:], strict=False):
                    condition = mark[2].strip(" \t\r()")
                    branches.append(_Branch(mark.end(), following.start(), taken or condition in ("0", "false")))
                    taken = taken or condition in ("1", "true")
                yield branches


def without_comments(source: str, or_strings: bool = False) -> str:
    """With spaces in their place, so that everything else keeps its offset and line. `#if 0` counts as a comment."""
    text = _Text(source)
    return _blanked(source, text.comments + text.dead + (text.strings if or_strings else []))


def code_of(source: str) -> str:
    """With spaces for comments, strings and directives."""
    return _blanked(source, _Text(source).not_code)


def _balanced_code(source: str) -> str:
    """Where several branches of an #if each open or close the same bracket, only the first is kept."""
    text = _Text(source)
    code = _blanked(source, text.not_code)
    for branches in text.conditionals:
        uneven = [
            (b.start, b.end)
            for b in branches
            if any(
                code.count(left, b.start, b.end) != code.count(right, b.start, b.end) for left, right in ("{}", "()")
            )
        ]
        code = _blanked(code, uneven[1:])
    return code


def closing(code: str, at: int) -> int:
    """Where the bracket at this offset closes, or the end of the text."""
    pair, depth = _PAIRS[code[at]], 0
    for match in re.compile(f"[{re.escape(pair)}]").finditer(code, at):
        depth += 1 if match[0] == pair[0] else -1
        if depth == 0:
            return match.start()
    return len(code)


def _after_angles(code: str, at: int) -> int:
    """The end of the template arguments that open here, or just of this `<` if it opens none."""
    depth, end = 1, at + 1
    while (token := _TOKEN.search(code, end)) and token[0] not in (";", "}"):
        end = closing(code, token.start()) + 1 if token[0] in _PAIRS else token.end()
        compares = code[token.start() - 1 : token.end() + 1] == " < "
        depth += (token[0] == "<" and not compares) - (token[0] == ">")
        if depth == 0:
            return end
    return at + 1


def _is_word(token: str) -> bool:
    return token.isidentifier() or token.startswith("operator")


def _before(words: list[str], *ends: str) -> list[str]:
    return words[: next((i for i, word in enumerate(words) if word in ends), None)]


def _function_name(words: list[str], owner: str) -> str | None:
    """`words` is a head in which a bracket with all that it holds is one word. `owner` is the class around it."""
    words = [word for word in _before(words, ":", "->") if word[0] not in "<["]
    plain, capitals = [], []
    for before, name, after in zip(["", *words], words, words[1:], strict=False):
        if after[0] != "(" or before in _TYPE_KEYS or _NOT_A_NAME.fullmatch(name):
            continue
        if inner := _IN_BRACKETS.match(after):
            plain.append(inner[1])
        elif not name.isupper() or name == owner:
            plain.append(re.sub(r" (?!\w)|(?<!\w) ", "", " ".join(name.split())))
        elif _is_word(before) or before in ("*", "&", "::", "~"):
            capitals.append(name)
    return next(iter(plain[-1:] + capitals), None)


def _type_name(words: list[str]) -> str | None:
    words = _before(words, ":")
    keys = [i for i, word in enumerate(words) if word in _TYPE_KEYS]
    names: list[str] = []
    for before, word in zip(words[keys[-1] :], words[keys[-1] + 1 :], strict=False) if keys else ():
        if before == "::" or (word[0] == "(" and _is_word(before)):
            names = names[:-1]  # that was a scope, or an attribute
        if _is_word(word) and word != "final":
            names.append(word)
    # In `struct Point origin{}`, the first name is no macro.
    return names[-1] if names and all(name.isupper() or name.startswith("__") for name in names[:-1]) else None


def _initialises(words: list[str]) -> bool:
    """Whether a brace after this head belongs to a variable's value, or to a member's before a constructor's body."""
    in_constructor = ":" in words and _before(words, ":")[-1:] != [] and not set(words) & set(_TYPE_KEYS)
    return "=" in words or (in_constructor and words[-1][0] not in "({.")


def definitions(source: str) -> Iterator[Definition]:
    """A type comes before its members. What a function's body defines is left out, and so are lambdas."""
    code, at, start = _balanced_code(source), 0, 0
    words: list[str] = []
    types: list[Definition] = []
    while token := _TOKEN.search(code, at):
        word, here, at = token[0], token.start(), token.end()
        start = start if words else here
        if word in (";", "}") or (word == ":" and words[-1:] in (["public"], ["protected"], ["private"])):
            words = []
        elif word != "{" or _initialises(words):
            if word in _PAIRS:
                at = closing(code, here) + 1
            elif word == "<" and "=" not in words:
                at = _after_angles(code, here)
            words.append(code[here:at])
        elif "namespace" in words or words[-1:] == ["extern"]:
            words = []
        else:
            close = closing(code, here)
            owner = next((kind.name for kind in reversed(types) if here < kind.close), "")
            function = _function_name(words, owner)
            if name := function or _type_name(words):
                macros = _MACRO_LINES.match(code, start, here)  # calls before it that need no semicolon
                start = macros.end() if macros and name in code[macros.end() : here] else start
                found = Definition(name, bool(function), code[start:here].strip(), start, here, close)
                types += [] if function else [found]
                yield found
            at, words = (close + 1 if function or not name else at), []


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
