// What each elementwise call of the basic API computes.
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
    static const O add{O::PLAIN, FLOATS(a + b), INTS(a + b)}, multiply{O::PLAIN, FLOATS(a * b), INTS(a * b)};
    static const O larger{O::PLAIN, FLOATS(Larger(a, b)), INTS(std::max(a, b))};
    static const O smaller{O::PLAIN, FLOATS(Smaller(a, b)), INTS(std::min(a, b))};
    static const std::unordered_map<std::string, O> TABLE = {
        {"Add", add},
        {"Adds", add},
        {"Mul", multiply},
        {"Muls", multiply},
        {"Max", larger},
        {"Maxs", larger},
        {"Min", smaller},
        {"Mins", smaller},
        {"Sub", {O::PLAIN, FLOATS(a - b), INTS(a - b)}},
        {"Div",
         {O::INEXACT, FLOATS(a / b),
          INTS(b == 0  ? 0 :
               b == -1 ? -a :
                         a / b)}},
        {"Exp", {O::INEXACT, FLOATS(std::exp(a)), nullptr}},
        {"Ln", {O::INEXACT, FLOATS(std::log(a)), nullptr}},
        {"Sqrt", {O::INEXACT, FLOATS(std::sqrt(a)), nullptr}},
        {"Reciprocal", {O::PLAIN, FLOATS(soc.arch == 3510 ? 1 / a : ReciprocalEstimate(a)), nullptr}},
        {"Rsqrt", {O::PLAIN, FLOATS(soc.arch == 3510 ? 1 / std::sqrt(a) : RsqrtEstimate(a)), nullptr}},
        {"Abs", {O::PLAIN, FLOATS(std::fabs(a)), INTS(a < 0 ? -a : a)}},
        {"Relu", {O::PLAIN, FLOATS(Larger(a, 0)), INTS(a < 0 ? 0 : a)}},
        {"AddRelu", {O::PLAIN, FLOATS(Larger(a + b, 0)), INTS(std::max<int64_t>(a + b, 0))}},
        {"SubRelu", {O::PLAIN, FLOATS(Larger(a - b, 0)), INTS(std::max<int64_t>(a - b, 0))}},
        {"LeakyRelu", {O::PLAIN, FLOATS(a < 0 ? a * b : a), nullptr}},
        {"And", {O::PLAIN, nullptr, INTS(a & b)}},
        {"Or", {O::PLAIN, nullptr, INTS(a | b)}},
        {"Not", {O::PLAIN, nullptr, INTS(~a)}},
        {"ShiftLeft", {O::PLAIN, nullptr, INTS(b < 0 || b >= bits ? 0 : static_cast<uint64_t>(a) << b)}},
        {"ShiftRight", {O::PLAIN, nullptr, INTS(a >> (b < 0 || b >= bits ? 63 : b))}},
        {"Axpy", {O::ACCUMULATES, FLOATS(d + a * b), INTS(d + a * b)}},
        {"MulAddDst", {O::ACCUMULATES, FLOATS(d + a * b), INTS(d + a * b)}},
        {"FusedMulAdd", {O::ACCUMULATES, FLOATS(a * d + b), INTS(a * d + b)}},
        {"Duplicate", {O::MOVES}},
        {"Copy", {O::MOVES}},
        {"Cast", {O::MOVES}},
        {"Compare", {O::COMPARES}},
        {"CompareScalar", {O::COMPARES}},
        {"Select", {O::SELECTS}},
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
