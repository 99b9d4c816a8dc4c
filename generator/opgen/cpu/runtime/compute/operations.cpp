// What each elementwise call of the basic API computes, and what it costs.
#include <algorithm>
#include <cmath>
#include <unordered_map>
#include "../soc.h"
#include "elementwise.h"

namespace opgen {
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

const std::unordered_map<std::string, Operation>& Operations()
{
    using O = Operation;
    static const O add{O::PLAIN, {1, 1}, FLOATS(a + b), INTS(a + b)},
        multiply{O::PLAIN, {1, 1}, FLOATS(a * b), INTS(a * b)};
    static const O larger{O::PLAIN, {1, 1}, FLOATS(Larger(a, b)), INTS(std::max(a, b))};
    static const O smaller{O::PLAIN, {1, 1}, FLOATS(Smaller(a, b)), INTS(std::min(a, b))};
    static const std::unordered_map<std::string, O> TABLE = {
        {"Add", add},
        {"Adds", add},
        {"Mul", multiply},
        {"Muls", multiply},
        {"Max", larger},
        {"Maxs", larger},
        {"Min", smaller},
        {"Mins", smaller},
        {"Sub", {O::PLAIN, {1, 1}, FLOATS(a - b), INTS(a - b)}},
        {"Div",
         {O::INEXACT,
          {4, 2},
          FLOATS(a / b),
          INTS(b == 0  ? 0 :
               b == -1 ? -a :
                         a / b)}},
        {"Exp", {O::INEXACT, {4, 2}, FLOATS(std::exp(a)), nullptr}},
        {"Ln", {O::INEXACT, {4, 2}, FLOATS(std::log(a)), nullptr}},
        {"Sqrt", {O::INEXACT, {4, 2}, FLOATS(std::sqrt(a)), nullptr}},
        {"Reciprocal", {O::PLAIN, {1, 1}, FLOATS(soc.arch == 3510 ? 1 / a : ReciprocalEstimate(a)), nullptr}},
        {"Rsqrt", {O::PLAIN, {1, 1}, FLOATS(soc.arch == 3510 ? 1 / std::sqrt(a) : RsqrtEstimate(a)), nullptr}},
        {"Abs", {O::PLAIN, {1, 1}, FLOATS(std::fabs(a)), INTS(a < 0 ? -a : a)}},
        {"Relu", {O::PLAIN, {1, 1}, FLOATS(Larger(a, 0)), INTS(a < 0 ? 0 : a)}},
        {"AddRelu", {O::PLAIN, {1, 1}, FLOATS(Larger(a + b, 0)), INTS(std::max<int64_t>(a + b, 0))}},
        {"SubRelu", {O::PLAIN, {1, 1}, FLOATS(Larger(a - b, 0)), INTS(std::max<int64_t>(a - b, 0))}},
        {"LeakyRelu", {O::PLAIN, {1, 1}, FLOATS(a < 0 ? a * b : a), nullptr}},
        {"And", {O::PLAIN, {1, 1}, nullptr, INTS(a & b)}},
        {"Or", {O::PLAIN, {1, 1}, nullptr, INTS(a | b)}},
        {"Not", {O::PLAIN, {1, 1}, nullptr, INTS(~a)}},
        {"ShiftLeft", {O::PLAIN, {1, 1}, nullptr, INTS(b < 0 || b >= bits ? 0 : static_cast<uint64_t>(a) << b)}},
        {"ShiftRight", {O::PLAIN, {1, 1}, nullptr, INTS(a >> (b < 0 || b >= bits ? 63 : b))}},
        {"Axpy", {O::ACCUMULATES, {1, 1}, FLOATS(d + a * b), INTS(d + a * b)}},
        {"MulAddDst", {O::ACCUMULATES, {2, 2}, FLOATS(d + a * b), INTS(d + a * b)}},
        {"FusedMulAdd", {O::ACCUMULATES, {2, 2}, FLOATS(a * d + b), INTS(a * d + b)}},
        {"Duplicate", {O::MOVES, {1, 1}}},
        {"Copy", {O::MOVES, {1, 1}}},
        {"Cast", {O::MOVES, {1, 1}}},
        {"Compare", {O::COMPARES, {1, 1}}},
        {"CompareScalar", {O::COMPARES, {1, 1}}},
        {"Select", {O::SELECTS, {1, 1}}},
    };
    return TABLE;
}
} // namespace

const Operation& OperationFor(const char* api)
{
    static std::unordered_map<const char*, const Operation*> byLiteral;
    const Operation*& found = byLiteral[api];
    return found != nullptr ? *found : *(found = &Operations().at(api));
}
} // namespace opgen
