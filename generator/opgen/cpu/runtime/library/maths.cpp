// The library's elementwise maths.
#include <cmath>
#include <cstring>
#include <unordered_map>
#include "../compute/elementwise.h"
#include "../soc.h"
#include "footprint.h"

namespace opgen {
namespace {
struct MathsFunction {
    const char* name;
    Footprint footprint;
    FloatLoop floats;
    IntLoop ints = nullptr;
    Footprint ofHalves = footprint;
};

// The library's cycle counts are not published. These are rough counts of the basic calls inside each, for floats.
constexpr Footprint Light(double cycles)
{
    return {VECTOR, Scratch::GIVEN, Footprint::MAY_BE_IN_PLACE, {2 * cycles, cycles}};
}

// A function of many steps needs room for what lies between them.
constexpr Footprint Heavy(double cycles)
{
    return {VECTOR, Scratch::GIVEN_OR_UNALLOCATED, Footprint::APART, {2 * cycles, cycles}};
}

int64_t IntegerPower(int64_t base, int64_t exponent)
{
    uint64_t result = exponent < 0 && base != 1 && base != -1 ? 0 : 1, factor = base;
    for (uint64_t rest = exponent; rest != 0; rest >>= 1, factor *= factor) {
        result *= rest & 1 ? factor : 1;
    }
    return result;
}

const MathsFunction MATHS[] = {
    // The library's Sinh and Tanh use the plain formulas, and so lose accuracy near zero.
    {"Sinh", Heavy(8), FLOATS(0.5f * std::exp(a) - 0.5f * std::exp(-a))},
    {"Tanh", Heavy(9), FLOATS(1 - 2 / (std::exp(2 * Smaller(a, 20)) + 1))},
    {"Cosh", Heavy(8), FLOATS(std::cosh(a))},
    {"Sin", Heavy(24), FLOATS(std::sin(a))},
    {"Cos", Heavy(24), FLOATS(std::cos(a))},
    {"Tan", Heavy(30), FLOATS(std::tan(a))},
    {"Asin", Heavy(30), FLOATS(std::asin(a))},
    {"Acos", Heavy(30), FLOATS(std::acos(a))},
    {"Atan", Heavy(30), FLOATS(std::atan(a))},
    {"Asinh", Heavy(10), FLOATS(std::asinh(a))},
    {"Acosh", Heavy(8), FLOATS(std::acosh(a))},
    {"Atanh", Heavy(8), FLOATS(std::atanh(a))},
    {"Erf", Heavy(24), FLOATS(std::erf(a))},
    {"Erfc", Heavy(30), FLOATS(std::erfc(a))},
    {"Log", Light(2), FLOATS(std::log(a))},
    {"Log2", Light(3), FLOATS(std::log2(a)), nullptr, Heavy(3)},
    {"Log10", Light(3), FLOATS(std::log10(a)), nullptr, Heavy(3)},
    {"Floor", Light(1), FLOATS(std::floor(a))},
    {"Ceil", Light(1), FLOATS(std::ceil(a))},
    {"Round", Light(1), FLOATS(std::rint(a))},
    {"Trunc", Light(1), FLOATS(std::trunc(a))},
    {"Frac", Light(2), FLOATS(a - std::trunc(a))},
    {"Sign", Heavy(6), FLOATS((a > 0) - (a < 0))},
    {"Lgamma", Heavy(60), FLOATS(std::lgamma(a))},
    {"Sigmoid", Heavy(7), FLOATS(1 / (1 + std::exp(-a)))},
    {"Silu", Light(4), FLOATS(a / (1 + std::exp(-a))), nullptr, Heavy(4)},
    {"Swish", Light(4), FLOATS(a / (1 + std::exp(-b * a))), nullptr, Heavy(4)},
    {"Gelu", Heavy(12), FLOATS(a / (1 + std::exp(-1.5957691f * (a + 0.044715f * a * a * a))))},
    {"Fmod", Heavy(8), FLOATS(std::fmod(a, b))},
    {"Power", Heavy(24), FLOATS(std::pow(a, b)), INTS(IntegerPower(a, b))},
    {"Power.of_scalar", Heavy(24), FLOATS(std::pow(b, a)), INTS(IntegerPower(b, a))},
    {"Xor", {VECTOR, Scratch::GIVEN, Footprint::MAY_BE_IN_PLACE, {4, 4}}, nullptr, INTS(a ^ b)},
};

const MathsFunction& FunctionFor(const char* api, Site site)
{
    static std::unordered_map<const char*, const MathsFunction*> byLiteral;
    const MathsFunction*& found = byLiteral[api];
    for (const MathsFunction* row = MATHS; found == nullptr && row != std::end(MATHS); row++) {
        found = std::strcmp(row->name, api) == 0 ? row : nullptr;
    }
    if (found == nullptr) {
        NotModelled(api, site);
    }
    return *found;
}
} // namespace

void Maths(const VectorCall& call, Site site)
{
    if (options.dry) return;
    const MathsFunction& function = FunctionFor(call.api, site);
    const Type type = LaneType(call);
    const Footprint& footprint = type == Type::F16 ? function.ofHalves : function.footprint;
    Supported(std::strchr(call.api, '.') ? "Power" : call.api, type, site);
    const LibraryCall running(call.api, footprint, call.dst.tensor, call.src[0].tensor, call.extra.tensor, site);
    RunElementwise({Operation::PLAIN, function.floats, function.ints, footprint.cost}, call, site);
}
} // namespace opgen
