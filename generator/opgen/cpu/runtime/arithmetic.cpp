// What each elementwise call computes. Floats compute in fp32 and round once a call; integers wrap.
#include <unordered_map>
#include "model.h"

namespace opgen {
struct Operation {
    enum Kind { PLAIN, INEXACT, ACCUMULATES, MOVES, COMPARES, SELECTS, LIBRARY } kind;
    double halfCycles, floatCycles; // for each repeat, on 910b
    void (*floats)(float* d, const float* a, const float* b, uint32_t n);
    void (*ints)(int64_t* d, const int64_t* a, const int64_t* b, uint32_t n, int bits);
};

namespace {
// The 8-bit estimates that the published samples of Reciprocal and Rsqrt fit.
float ReciprocalEstimate(float x)
{
    if (x == 0 || !std::isfinite(x)) {
        return 1 / x;
    }
    int exponent;
    const double middle = (std::floor(std::frexp(std::fabs(x), &exponent) * 512) + 0.5) / 512;
    return std::copysign(std::ldexp(std::round(256 / middle) / 256, -exponent), x);
}

float RsqrtEstimate(float x)
{
    if (x <= 0 || !std::isfinite(x)) {
        return 1 / std::sqrt(x);
    }
    int exponent;
    double m = std::frexp(x, &exponent);
    if (exponent % 2 != 0) {
        m /= 2;
        exponent++;
    }
    const double steps = m < 0.5 ? 512 : 256;
    return std::ldexp(std::round(256 / std::sqrt((std::floor(m * steps) + 0.5) / steps)) / 256, -exponent / 2);
}

inline float Larger(float a, float b) { return a > b || a != a ? a : b; }
inline float Smaller(float a, float b) { return a < b || a != a ? a : b; }

int64_t IntegerPower(int64_t base, int64_t exponent)
{
    uint64_t result = exponent < 0 && base != 1 && base != -1 ? 0 : 1, factor = base;
    for (uint64_t rest = exponent; rest != 0; rest >>= 1, factor *= factor) {
        result *= rest & 1 ? factor : 1;
    }
    return result;
}

#define FLOATS(expression)                                                                         \
    [](float* __restrict ds, const float* __restrict as, const float* __restrict bs, uint32_t n) { \
        for (uint32_t i = 0; i < n; i++) {                                                         \
            [[maybe_unused]] const float a = as[i], b = bs[i], d = ds[i];                          \
            ds[i] = expression;                                                                    \
        }                                                                                          \
    }
#define INTS(expression)                                                                           \
    [](int64_t* ds, const int64_t* as, const int64_t* bs, uint32_t n, [[maybe_unused]] int bits) { \
        for (uint32_t i = 0; i < n; i++) {                                                         \
            [[maybe_unused]] const int64_t a = as[i], b = bs[i], d = ds[i];                        \
            ds[i] = expression;                                                                    \
        }                                                                                          \
    }
// The library's cycle counts are not published. These are rough counts of the basic calls inside each.
#define LIBRARY_CALL(name, cycles, expression)                                        \
    {                                                                                 \
        name, { Operation::LIBRARY, 2 * cycles, cycles, FLOATS(expression), nullptr } \
    }

const std::unordered_map<std::string, Operation>& Operations()
{
    using O = Operation;
    static const O add{O::PLAIN, 1, 1, FLOATS(a + b), INTS(a + b)},
        multiply{O::PLAIN, 1, 1, FLOATS(a * b), INTS(a * b)};
    static const O larger{O::PLAIN, 1, 1, FLOATS(Larger(a, b)), INTS(std::max(a, b))};
    static const O smaller{O::PLAIN, 1, 1, FLOATS(Smaller(a, b)), INTS(std::min(a, b))};
    static const std::unordered_map<std::string, O> TABLE = {
        {"Add", add},
        {"Adds", add},
        {"Mul", multiply},
        {"Muls", multiply},
        {"Max", larger},
        {"Maxs", larger},
        {"Min", smaller},
        {"Mins", smaller},
        {"Sub", {O::PLAIN, 1, 1, FLOATS(a - b), INTS(a - b)}},
        {"Div",
         {O::INEXACT, 4, 2, FLOATS(a / b),
          INTS(b == 0  ? 0 :
               b == -1 ? -a :
                         a / b)}},
        {"Exp", {O::INEXACT, 4, 2, FLOATS(std::exp(a)), nullptr}},
        {"Ln", {O::INEXACT, 4, 2, FLOATS(std::log(a)), nullptr}},
        {"Sqrt", {O::INEXACT, 4, 2, FLOATS(std::sqrt(a)), nullptr}},
        {"Reciprocal", {O::PLAIN, 1, 1, FLOATS(soc.arch == 3510 ? 1 / a : ReciprocalEstimate(a)), nullptr}},
        {"Rsqrt", {O::PLAIN, 1, 1, FLOATS(soc.arch == 3510 ? 1 / std::sqrt(a) : RsqrtEstimate(a)), nullptr}},
        {"Abs", {O::PLAIN, 1, 1, FLOATS(std::fabs(a)), INTS(a < 0 ? -a : a)}},
        {"Relu", {O::PLAIN, 1, 1, FLOATS(Larger(a, 0)), INTS(a < 0 ? 0 : a)}},
        {"AddRelu", {O::PLAIN, 1, 1, FLOATS(Larger(a + b, 0)), INTS(std::max<int64_t>(a + b, 0))}},
        {"SubRelu", {O::PLAIN, 1, 1, FLOATS(Larger(a - b, 0)), INTS(std::max<int64_t>(a - b, 0))}},
        {"LeakyRelu", {O::PLAIN, 1, 1, FLOATS(a < 0 ? a * b : a), nullptr}},
        {"And", {O::PLAIN, 1, 1, nullptr, INTS(a & b)}},
        {"Or", {O::PLAIN, 1, 1, nullptr, INTS(a | b)}},
        {"Not", {O::PLAIN, 1, 1, nullptr, INTS(~a)}},
        {"ShiftLeft", {O::PLAIN, 1, 1, nullptr, INTS(b < 0 || b >= bits ? 0 : static_cast<uint64_t>(a) << b)}},
        {"ShiftRight", {O::PLAIN, 1, 1, nullptr, INTS(a >> (b < 0 || b >= bits ? 63 : b))}},
        {"Axpy", {O::ACCUMULATES, 1, 1, FLOATS(d + a * b), INTS(d + a * b)}},
        {"MulAddDst", {O::ACCUMULATES, 2, 2, FLOATS(d + a * b), INTS(d + a * b)}},
        {"FusedMulAdd", {O::ACCUMULATES, 2, 2, FLOATS(a * d + b), INTS(a * d + b)}},
        {"Duplicate", {O::MOVES, 1, 1}},
        {"Copy", {O::MOVES, 1, 1}},
        {"Cast", {O::MOVES, 1, 1}},
        {"Compare", {O::COMPARES, 1, 1}},
        {"CompareScalar", {O::COMPARES, 1, 1}},
        {"Select", {O::SELECTS, 1, 1}},
        // The library's Sinh and Tanh use the plain formulas, and so lose accuracy near zero.
        LIBRARY_CALL("Sinh", 8, 0.5f * std::exp(a) - 0.5f * std::exp(-a)),
        LIBRARY_CALL("Tanh", 9, 1 - 2 / (std::exp(2 * Smaller(a, 20)) + 1)),
        LIBRARY_CALL("Cosh", 8, std::cosh(a)),
        LIBRARY_CALL("Sin", 24, std::sin(a)),
        LIBRARY_CALL("Cos", 24, std::cos(a)),
        LIBRARY_CALL("Tan", 30, std::tan(a)),
        LIBRARY_CALL("Asin", 30, std::asin(a)),
        LIBRARY_CALL("Acos", 30, std::acos(a)),
        LIBRARY_CALL("Atan", 30, std::atan(a)),
        LIBRARY_CALL("Asinh", 10, std::asinh(a)),
        LIBRARY_CALL("Acosh", 8, std::acosh(a)),
        LIBRARY_CALL("Atanh", 8, std::atanh(a)),
        LIBRARY_CALL("Erf", 24, std::erf(a)),
        LIBRARY_CALL("Erfc", 30, std::erfc(a)),
        LIBRARY_CALL("Log", 2, std::log(a)),
        LIBRARY_CALL("Log2", 3, std::log2(a)),
        LIBRARY_CALL("Log10", 3, std::log10(a)),
        LIBRARY_CALL("Floor", 1, std::floor(a)),
        LIBRARY_CALL("Ceil", 1, std::ceil(a)),
        LIBRARY_CALL("Round", 1, std::rint(a)),
        LIBRARY_CALL("Trunc", 1, std::trunc(a)),
        LIBRARY_CALL("Frac", 2, a - std::trunc(a)),
        LIBRARY_CALL("Sign", 6, (a > 0) - (a < 0)),
        LIBRARY_CALL("Lgamma", 60, std::lgamma(a)),
        LIBRARY_CALL("Sigmoid", 7, 1 / (1 + std::exp(-a))),
        LIBRARY_CALL("Silu", 4, a / (1 + std::exp(-a))),
        LIBRARY_CALL("Swish", 4, a / (1 + std::exp(-b * a))),
        LIBRARY_CALL("Gelu", 12, a / (1 + std::exp(-1.5957691f * (a + 0.044715f * a * a * a)))),
        LIBRARY_CALL("Fmod", 8, std::fmod(a, b)),
        {"Power", {O::LIBRARY, 48, 24, FLOATS(std::pow(a, b)), INTS(IntegerPower(a, b))}},
        {"Power.of_scalar", {O::LIBRARY, 48, 24, FLOATS(std::pow(b, a)), INTS(IntegerPower(b, a))}},
        {"Xor", {O::LIBRARY, 4, 4, nullptr, INTS(a ^ b)}},
    };
    return TABLE;
}

void Flush(float* values, uint32_t count, float least)
{
    for (uint32_t i = 0; i < count; i++) {
        values[i] = std::fabs(values[i]) < least ? std::copysign(0.0f, values[i]) : values[i];
    }
}

// Moves each finite result that is not zero by one step.
void Perturb(float* values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits;
        std::memcpy(&bits, values + i, sizeof(bits));
        bits += (bits & 0x7FFFFFFF) > 0x00800000 && (bits & 0x7FFFFFFF) < 0x7F7FFFFF ? options.ulpError : 0;
        std::memcpy(values + i, &bits, sizeof(bits));
    }
}

template <typename T>
void CompareLanes(const T* a, const T* b, int mode, uint8_t* bits, uint32_t count)
{
    uint8_t holds[CHUNK + 8] = {};
    const auto each = [&](auto test) {
        for (uint32_t i = 0; i < count; i++) holds[i] = test(a[i], b[i]);
    };
    switch (mode) {
        case 0: each([](T x, T y) { return x < y; }); break;
        case 1: each([](T x, T y) { return x > y; }); break;
        case 2: each([](T x, T y) { return x == y; }); break;
        case 3: each([](T x, T y) { return x <= y; }); break;
        case 4: each([](T x, T y) { return x >= y; }); break;
        default: each([](T x, T y) { return (x < y) | (x > y); }); // as on 910b, NE is false for NaN
    }
    for (uint32_t i = 0; i < count; i += 8) {
        uint64_t eight;
        std::memcpy(&eight, holds + i, 8);
        bits[i / 8] = static_cast<uint8_t>(eight * 0x0102040810204080 >> 56); // gathers the low bit of each byte
    }
}

template <typename Word>
void SelectLanes(const Packed& data)
{
    for (uint32_t i = 0; i < data.count; i++) {
        Word a, b;
        std::memcpy(&a, data.a + i * sizeof(Word), sizeof(Word));
        std::memcpy(&b, data.b + i * sizeof(Word), sizeof(Word));
        b ^= (a ^ b) & -static_cast<Word>(data.bits[i / 8] >> i % 8 & 1);
        std::memcpy(data.dst + i * sizeof(Word), &b, sizeof(Word));
    }
}

void ComputeFloats(const Operation& operation, const VectorCall& call, const Packed& data)
{
    static float a[CHUNK], b[CHUNK], d[CHUNK];
    const Type type = call.src[0].type;
    const bool inexact = operation.kind == Operation::INEXACT;
    const bool flushes = (options.flushSubnormals && type == Type::F32) || (inexact && soc.arch == 3510);
    const float least = type == Type::F16 ? 0x1p-14f : 0x1p-126f;
    ToFloats(type, data.a, a, data.count);
    if (call.sources > 1 || call.hasScalar) {
        ToFloats(type, data.b, b, data.count);
    }
    if (flushes) {
        Flush(a, data.count, least);
        Flush(b, data.count, least);
    }
    if (operation.kind == Operation::COMPARES) {
        return CompareLanes(a, b, call.mode, data.dst, data.count);
    }
    if (operation.kind == Operation::ACCUMULATES) {
        ToFloats(call.dst.type, data.dst, d, data.count);
    }
    operation.floats(d, a, b, data.count);
    if (inexact && options.ulpError != 0) {
        Perturb(d, data.count);
    }
    if (flushes) {
        Flush(d, data.count, least);
    }
    FromFloats(call.dst.type, d, data.dst, data.count);
}

void ComputeInts(const Operation& operation, const VectorCall& call, const Packed& data)
{
    static int64_t a[CHUNK], b[CHUNK], d[CHUNK];
    const Type type = call.src[0].type;
    ToInts(type, data.a, a, data.count);
    ToInts(type, data.b, b, data.count);
    if (operation.kind == Operation::COMPARES) {
        return CompareLanes(a, b, call.mode, data.dst, data.count);
    }
    if (operation.kind == Operation::ACCUMULATES) {
        ToInts(call.dst.type, data.dst, d, data.count);
    }
    if (operation.ints != nullptr) {
        operation.ints(d, a, b, data.count, 8 * SizeOf(type));
    }
    FromInts(call.dst.type, d, data.dst, data.count);
}
} // namespace

const Operation& OperationFor(const char* api)
{
    static std::unordered_map<const char*, const Operation*> byLiteral;
    const Operation*& found = byLiteral[api];
    return found != nullptr ? *found : *(found = &Operations().at(api));
}

bool IsHighLevel(const Operation& operation) { return operation.kind == Operation::LIBRARY; }
bool ReadsDestination(const Operation& operation) { return operation.kind == Operation::ACCUMULATES; }
double CyclesPerRepeat(const Operation& operation, Type type)
{
    return type == Type::F16 ? operation.halfCycles : operation.floatCycles;
}

void Compute(const Operation& operation, const VectorCall& call, const Packed& data)
{
    const uint32_t size = SizeOf(call.dst.type);
    if (operation.kind == Operation::MOVES) {
        std::memmove(data.dst, data.a, data.count * size);
    } else if (operation.kind == Operation::SELECTS) {
        (size == 4 ? SelectLanes<uint32_t> :
         size == 2 ? SelectLanes<uint16_t> :
         size == 8 ? SelectLanes<uint64_t> :
                     SelectLanes<uint8_t>)(data);
    } else if (IsFloat(call.src[0].type) && (operation.floats != nullptr || operation.kind == Operation::COMPARES)) {
        ComputeFloats(operation, call, data);
    } else {
        ComputeInts(operation, call, data);
    }
}
} // namespace opgen
