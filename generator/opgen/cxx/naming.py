"""Spelling names as CANN and the generated C++ do."""

import re

_KEYWORDS = """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
    register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual
    void volatile wchar_t while xor xor_eq"""
# Types, namespaces and macros that the generated files see.
_TAKEN = """half std ge gert ops optiling AscendC GM_ADDR NULL EOF NAN INFINITY errno stdin stdout stderr linux unix
    main block_idx block_num"""
_TAKEN_PATTERN = re.compile(r"(u?int\d+|size|bfloat16)_t|(DTYPE|DT|FORMAT|ACL|PIPE|ASCENDC)_\w+")
KEYWORDS = frozenset(_KEYWORDS.split())


def is_reserved(name: str) -> bool:
    return name in KEYWORDS or name in _TAKEN.split() or bool(_TAKEN_PATTERN.fullmatch(name))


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


def plain(name: str) -> str:
    """keepDim, keep_dim and keepdim are one name."""
    return re.sub(r"[\W_]", "", name).lower()
