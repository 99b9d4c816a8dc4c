// Scalar types and scalar functions.
#pragma once

// The compiler's warning carries the user's line, and opgen turns it into a finding.
#if __NPU_ARCH__ == 3510
#define OPGEN_REJECTED(rule)
#else
#define OPGEN_REJECTED(rule) [[deprecated("opgen:" rule)]]
#endif

namespace opgen {
template <typename T>
constexpr bool IS_UNSIGNED = std::is_unsigned_v<T> && !std::is_same_v<T, bool>;

template <typename To, typename From>
constexpr To BitCast(const From& from)
{
    To to{};
    __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return to;
}

// Rounds to nearest even by arithmetic alone, so that `constexpr half` works.
constexpr uint16_t PackFloat(double value, int digits, int bias)
{
    const uint32_t top = (2 * bias + 1) << digits;
    if (value != value) {
        return top | 1 << (digits - 1);
    }
    const uint32_t sign = __builtin_copysign(1.0, value) < 0 ? 0x8000 : 0;
    double size = sign ? -value : value;
    int exponent = bias;
    for (; size >= 2 && exponent <= 2 * bias; exponent++) {
        size /= 2;
    }
    for (; size < 1 && exponent > 1; exponent--) {
        size *= 2;
    }
    if (exponent > 2 * bias) {
        return sign | top;
    }
    size *= 1 << digits;
    uint32_t whole = static_cast<int32_t>(size);
    whole += size - whole > 0.5 || (size - whole == 0.5 && whole % 2);
    return sign | (((exponent - 1) << digits) + whole);
}
} // namespace opgen

struct half {
    uint16_t bits;
    half() = default;
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    constexpr half(T value) : bits(opgen::PackFloat(static_cast<double>(value), 10, 15))
    {
    }
    operator float() const { return opgen::HalfToFloat(bits); }
    half operator-() const { return opgen::BitCast<half>(static_cast<uint16_t>(bits ^ 0x8000)); }
};

struct bfloat16_t {
    uint16_t bits;
    bfloat16_t() = default;
    template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    constexpr bfloat16_t(T value) : bits(opgen::PackFloat(static_cast<double>(value), 7, 127))
    {
    }
    operator float() const { return opgen::BitCast<float>(static_cast<uint32_t>(bits) << 16); }
};

// Newer compilers have a type of this name, which does not work with the one above.
#define __bf16 bfloat16_t
using float16_t = half;
using float32_t = float;

constexpr half operator""h(long double value) { return half(static_cast<double>(value)); }

namespace opgen {
template <typename A, typename B>
using HalfResult = std::enable_if_t<(std::is_same_v<A, half> && (std::is_same_v<B, half> || std::is_integral_v<B>)) ||
                                        (std::is_integral_v<A> && std::is_same_v<B, half>),
                                    half>;
}
#define OPGEN_HALF_OPERATOR(op)                                    \
    template <typename A, typename B>                              \
    OPGEN_REJECTED("half-arithmetic")                              \
    opgen::HalfResult<A, B> operator op(const A & a, const B & b)  \
    {                                                              \
        return static_cast<float>(a) op static_cast<float>(b);     \
    }                                                              \
    template <typename B>                                          \
    OPGEN_REJECTED("half-arithmetic")                              \
    half& operator op##=(half & a, const B & b)                    \
    {                                                              \
        return a = static_cast<float>(a) op static_cast<float>(b); \
    }
OPGEN_HALF_OPERATOR(+)
OPGEN_HALF_OPERATOR(-)
OPGEN_HALF_OPERATOR(*)
OPGEN_HALF_OPERATOR(/)

// The device compiler supplies these. As templates they give way to <cmath>, if a kernel includes it.
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
T sqrt(T x)
{
    return static_cast<T>(__builtin_sqrt(static_cast<double>(x)));
}
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
constexpr T abs(T x)
{
    return x < 0 ? -x : x;
}
template <typename A, typename B>
constexpr std::common_type_t<A, B> max(A a, B b)
{
    return a < b ? b : a;
}
template <typename A, typename B>
constexpr std::common_type_t<A, B> min(A a, B b)
{
    return b < a ? b : a;
}

#ifndef INFINITY
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#endif

namespace opgen {
template <typename T>
constexpr Type TypeOf()
{
    if constexpr (std::is_same_v<T, float>)
        return Type::F32;
    else if constexpr (std::is_same_v<T, half>)
        return Type::F16;
    else if constexpr (std::is_same_v<T, bfloat16_t>)
        return Type::BF16;
    else if constexpr (std::is_same_v<T, double>)
        return Type::F64;
    else if constexpr (std::is_same_v<T, bool>)
        return Type::Bool;
    else if constexpr (!std::is_integral_v<T>)
        return Type::Other;
    else if constexpr (sizeof(T) == 1)
        return std::is_signed_v<T> ? Type::I8 : Type::U8;
    else if constexpr (sizeof(T) == 2)
        return std::is_signed_v<T> ? Type::I16 : Type::U16;
    else if constexpr (sizeof(T) == 4)
        return std::is_signed_v<T> ? Type::I32 : Type::U32;
    else
        return std::is_signed_v<T> ? Type::I64 : Type::U64;
}
} // namespace opgen
