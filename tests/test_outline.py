"""The outline of C++ whose structure is known, because it is put together here from awkward parts."""

import random
import re

import pytest

from opgen.cpu.toolchain import compiler
from opgen.cxx import outline

# In the parts, @ is a fresh name. « and » enclose a definition from its head to its closing brace, ‹ and › its name,
# and ⟦ is its opening brace. BODY, MEMBERS and ITEMS are filled with more parts.
PRELUDE = """#define __aicore__
#define __global__
#define API
#define ALIGNED(n) alignas(n)
#define DECLARE(n) extern int n;
#define GUARDED(n)
#define CASE(n) void n()
«template <typename T, int N = 0> struct ‹Box› ⟦ int v; }»;
"""
NOISE = [
    "// } void f() { \"\n", "/* { ' \n // */", "// spliced \\\n } still a comment {\n", "/\\\n/ {\n", "/* *\\\n/",
    "\n#define M@ { \\\n  void f() {\n", "\n#define M@ /* \n */ {\n", '\n#define M@ "a\\\n{" {\n', "\n  # pragma once_@ (\n",
    "\n#if 0\nit's void dead() { {\n#endif\n", "\n#if 0 // off\n#if 1\n}\n#else\n}\n#endif\n#endif\n",
    "\n#if 1\n#else\nvoid dead() {}\n#endif\n", "\\\n", "\n", " ",
]  # fmt: skip
STATEMENTS = [
    'const char* s@ = R"(" } )";', 'auto s@ = u8R"x(\n)" }\n#if 0\n// )x";', 'const char* s@ = "\\"}//\\\\";',
    "int s@ = 1'000; { char c = '}'; }", "long s@ = 0xA'B'C + '{';", "wchar_t s@ = L'{';", "char s@ = '\"'; { \"}\"; }",
    "auto s@ = [](int v) { return v; };", "struct s@ { void Local() {} };", "if (1 < 2) { BODY }",
    'const char* s@ = "a\\\n}";', "\n#ifdef A\nif (1) {\n#elif defined(B)\nif (2) {\n#else\n{\n#endif\nBODY }",
    "{\n#ifndef A\n}\n#else\n}\n#endif\n", "int s@ = (\n#ifdef A\n1)\n#else\n2)\n#endif\n;",
]  # fmt: skip
FUNCTIONS = [
    "«void ‹f@›() ⟦BODY}»", "«__aicore__ inline void ‹F@›(int a = {}, Box<int> b = Box<int>{1}) ⟦BODY}»",
    "«void ‹RELU@›(int) ⟦BODY}»", "«Box<int>* ‹GET_ALL@›() ⟦ return 0; }»", "«struct Box<int> ‹f@›() ⟦ return {}; }»",
    "«[[gnu::aligned(8)]] __attribute__((noinline)) void ‹f@›() noexcept(true) ⟦BODY}»",
    "«auto ‹f@›(int a) -> decltype(sizeof(a)) ⟦ return 0; }»", "«auto ‹f@›() -> Box<void(int)> ⟦ return {}; }»",
    "«decltype(1) ‹f@›() ⟦ return 0; }»", "«Box<void(int), (1 > 2)> ‹f@›() ⟦ return {}; }»",
    "«template <class T, bool B = (sizeof(T) > 2)> void ‹f@›() ⟦BODY}»", "«template <int N, bool B = N < 3> void ‹f@›() ⟦}»",
    "«template <class T = Box<Box<int>>, int N = int{2}>\nvoid ‹f@›(T) ⟦BODY}»", "«void (*‹f@›(int))(int) ⟦ return 0; }»",
    "«void ‹f@›() GUARDED(x) ⟦BODY}»", "«void ‹operator_@›() ⟦BODY}»", "«void ‹__f@›() ⟦BODY}»",
    "\n#ifdef A\n«void ‹f@›(int) ⟦\n#else\nvoid f@(long) {\n#endif\nBODY}»",
    "\n#ifdef A\n«void ‹f@›(int) ⟦BODY}»\n#else\n«void ‹f@›(long) ⟦BODY}»\n#endif\n",
]  # fmt: skip
TYPES = [
    "«struct ‹T@› ⟦MEMBERS}»;", "«class API ‹T@› final : public Box<decltype(1), (2 > 1)> ⟦ public: MEMBERS}»;",
    "«struct alignas(32) ‹T@› ⟦MEMBERS}»;", "«struct ALIGNED(8) ‹T@› ⟦}»;", "«struct [[nodiscard]] ‹T@› ⟦}» v@{};",
    "«enum class ‹E@› : unsigned char ⟦ A = sizeof(int), B }»;", "«enum struct ‹E@› ⟦}»;", "«union ‹U@› ⟦ int a; }»;",
    "«template <class P@ = int, int N@ = sizeof(P@)> class ‹T@› ⟦MEMBERS}»;", "enum : int { k@ };",
    "«struct ‹T@› ⟦ int a, b; Box<int> c; «‹T@›() : a{1}, b(2), c{3} ⟦BODY}» «explicit ‹T@›(int) noexcept : a(1) ⟦}» }»;",
    "«struct ‹Ty@› : Box<int> ⟦ «‹Ty@›() : Box<int>{1} ⟦BODY}» «~‹Ty@›() ⟦BODY}» }»;",
    "«struct ‹T@› ⟦ «bool ‹operator<›(int) const ⟦ return 1; }» «void ‹operator()›(int) ⟦BODY}» «void ‹operator=›(int) ⟦}» }»;",
    "«struct ‹T@› ⟦ «‹operator bool›() const ⟦ return 1; }» «void ‹operator[]›(int) ⟦}» «void ‹operator>>=›(int) ⟦}» }»;",
]  # fmt: skip
VARIABLES = [
    "int v@{sizeof(int)};", "int v@[2] = {1, int(2)};", "Box<void(int)> v@{1};", "struct Box<int> v@{1};",
    "int v@ = 1 < 2;", "int v@ = [](int a) { return a; }(1);", "void declared@(int = int{1});",
]  # fmt: skip
MEMBERS = [*FUNCTIONS, *TYPES, *VARIABLES, "private:", "int bits@ : 3;"]
ITEMS = [
    *FUNCTIONS, *TYPES, *VARIABLES, "namespace n@ { ITEMS }", "namespace { ITEMS }", "namespace n@::inner { ITEMS }",
    'extern "C++" { ITEMS }', '«extern "C" __global__ __aicore__ void ‹entry@›() ⟦BODY}»', "CASE(c@) { BODY }",
    '\n#ifdef __cplusplus\nextern "C++" {\n#endif\nITEMS\n#ifdef __cplusplus\n}\n#endif\n',
    "DECLARE(d@)\n«void ‹f@›() ⟦BODY}»", "DECLARE(d@)\n«struct ‹T@› ⟦}»;", "auto v@ = [](int a) -> int { return a; };",
    "«template <class T> void ‹f@›() ⟦}» «template <> void ‹f@›<int>() ⟦BODY}»",
    "«struct ‹T@› ⟦ T@(); struct In; int a; }»; «T@::‹T@›() : a{1} ⟦BODY}» «struct T@::‹In› ⟦}»;",
]  # fmt: skip
FILLINGS = {"BODY": STATEMENTS, "MEMBERS": MEMBERS, "ITEMS": ITEMS}


def expand(part, rng, depth):
    def fill(slot):
        chosen = rng.choices(FILLINGS[slot[0]], k=rng.randrange(4) if depth else 0)
        return "".join(expand(f" {rng.choice(NOISE)} {one}", rng, depth - 1) for one in chosen)

    part = part.replace("@", str(rng.randrange(10**9)))
    return re.sub("|".join(FILLINGS), fill, part)


def unmarked(marked):
    """The text, and the name, start, opening brace and closing brace of each definition."""
    text, known, unclosed = "", [], []
    for piece in re.split("([«»‹›⟦])", marked):
        if piece == "«":
            known.append({"start": len(text)})
            unclosed.append(known[-1])
        elif piece == "‹":
            name_at = len(text)
        elif piece == "›":
            unclosed[-1]["name"] = text[name_at:]
        elif piece == "⟦":
            unclosed[-1]["open"] = len(text)
            text += "{"
        elif piece == "»":
            unclosed.pop()["close"] = len(text) - 1
        else:
            text += piece
    return text, [(one["name"], one["start"], one["open"], one["close"]) for one in known]


def program(seed):
    rng = random.Random(seed)
    marked = PRELUDE + "".join(
        expand(part, rng, 2) + expand(rng.choice(NOISE), rng, 0) for part in rng.sample(ITEMS, 8)
    )
    return unmarked(rng.choice(["", "\ufeff"]) + marked.replace("\n", rng.choice(["\n", "\r\n"])))


def found_in(text):
    return [(found.name, found.start, found.open, found.close) for found in outline.definitions(text)]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_part_alone(ending):
    parts = [*ITEMS, *NOISE, *(f"«void ‹f›() ⟦ {one} }}»" for one in STATEMENTS)]
    for part in parts:
        text, known = unmarked(expand(f"{part} «void ‹last›() ⟦}}»", random.Random(0), 0).replace("\n", ending))
        assert found_in(text) == known, text


def test_programs_of_random_parts():
    for seed in range(200):
        text, known = program(seed)
        assert found_in(text) == known, seed
        for found in outline.definitions(text):
            named_like_a_type = re.fullmatch(r"(Ty|[TEU])\d+|Box|In", found.name)
            assert found.is_function == (not named_like_a_type or f"{found.name}(" in found.head)
            assert found.on_device == bool(re.fullmatch(r"(F|entry)\d+", found.name))


def test_the_programs_are_real_cpp(tmp_path):
    """Or the parts could agree with the outline and not with a compiler."""
    for seed in range(20):
        (tmp_path / f"{seed}.cpp").write_bytes(program(seed)[0].encode())
    result = compiler().run(["-std=c++17", "-fsyntax-only", "-w", *tmp_path.glob("*.cpp")])
    assert result.returncode == 0, result.stderr


def test_blanking_keeps_offsets_and_lines_and_is_final():
    for seed in range(50):
        text = program(seed)[0]
        code = outline.code_of(text)
        for blanked in (code, outline.without_comments(text), outline.without_comments(text, or_strings=True)):
            assert all(new == old or (new == " " and old != "\n") for new, old in zip(blanked, text, strict=True))
        assert not re.search('["#\ufeff]|dead|comment', code) and outline.code_of(code) == code


def test_strings_stay_unless_asked():
    text = 'f("//", R"(/*)", 1\'0); // gone'
    assert outline.without_comments(text).rstrip() == text.removesuffix(" // gone")
    assert outline.without_comments(text, or_strings=True).split() == ["f(", ",", ",", "1'0);"]


def test_damaged_programs_give_a_sound_outline():
    rng = random.Random(0)
    for seed in range(200):
        text = program(seed)[0]
        for at in (rng.randrange(len(text)) for _ in range(6)):
            damage = rng.choice([*"{}()[]<>:;'\"#", "/*", 'R"(', "\n#if 0\n", "\n#else\n", "\n#endif\n", "operator"])
            text = text[:at] + damage + text[at + rng.randrange(9) :]
        assert all(
            start <= brace < close <= len(text) and text[brace] == "{" for _, start, brace, close in found_in(text)
        )
