// Cast and its rounding modes.
#include <algorithm>
#include <cmath>
#include "../core.h"
#include "../types.h"
#include "elementwise.h"

namespace opgen {
namespace {
enum Rounding { NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD };

double ToWhole(double value, int mode)
{
    if (!(std::fabs(value) < 0x1p52)) {
        return value;
    }
    const double toward = static_cast<double>(static_cast<int64_t>(value)), rest = std::fabs(value - toward);
    const bool odd = static_cast<int64_t>(value) & 1;
    const bool away = rest != 0 && (mode == FLOOR ? value < 0 :
                                    mode == CEIL  ? value > 0 :
                                    mode == ROUND ? rest >= 0.5 :
                                    mode == TRUNC ? false :
                                    mode == ODD   ? !odd :
                                                    rest > 0.5 || (rest == 0.5 && odd));
    return std::copysign(std::fabs(toward) + away, value);
}

// The value on the grid of a float type, so that storing it rounds no further.
double ToGrid(double value, Type type, int mode)
{
    const int digits = type == Type::F32 ? 24 : type == Type::F16 ? 11 : 8, least = type == Type::F16 ? -14 : -126;
    if (value == 0 || !std::isfinite(value)) {
        return value;
    }
    const double step = std::ldexp(1.0, std::max(std::ilogb(value), least) - digits + 1);
    const double largest = std::ldexp(2 - std::ldexp(1.0, 1 - digits), 1 - least),
                 rounded = ToWhole(value / step, mode) * step;
    const bool mayOverflow = mode == FLOOR ? value < 0 : mode == CEIL ? value > 0 : mode != TRUNC && mode != ODD;
    return mayOverflow ? rounded : std::clamp(rounded, -largest, largest);
}

std::pair<int64_t, int64_t> Limits(Type type)
{
    const int bits = 8 * SizeOf(type);
    const bool isSigned = type == Type::I8 || type == Type::I16 || type == Type::I32 || type == Type::I64;
    const int64_t high = bits == 64 ? INT64_MAX : (int64_t{1} << (bits - isSigned)) - 1;
    return {isSigned ? -high - 1 : 0, high};
}
} // namespace

void Convert(const VectorCall& call, const Packed& data)
{
    static float floats[CHUNK];
    static int64_t ints[CHUNK];
    const Type from = call.src[0].type, to = call.dst.type;
    const uint32_t count = data.count;
    const bool nearest = call.mode <= RINT;
    IsFloat(from) ? ToFloats(from, data.a, floats, count) : ToInts(from, data.a, ints, count);
    if (!IsFloat(to)) { // every cast to an integer saturates, and NaN gives 0
        const auto [low, high] = Limits(to);
        for (uint32_t i = 0; i < count; i++) {
            const double whole = IsFloat(from) ? ToWhole(floats[i], call.mode) : 0;
            ints[i] = !IsFloat(from)                     ? std::clamp(ints[i], low, high) :
                      whole != whole                     ? 0 :
                      whole >= static_cast<double>(high) ? high :
                      whole <= low                       ? low :
                                                           static_cast<int64_t>(whole);
        }
        return FromInts(to, ints, data.dst, count);
    }
    if (!IsFloat(from)) {
        const double scale = from == Type::I32 && to == Type::F16 && core->deqScale != 0 ? core->deqScale : 1;
        for (uint32_t i = 0; i < count; i++) {
            floats[i] = nearest && scale == 1 ? static_cast<float>(ints[i]) : ToGrid(ints[i] * scale, to, call.mode);
        }
    } else if (from == to) { // rounds to a whole number, and on 910b loses the sign of zero
        for (uint32_t i = 0; i < count; i++) {
            floats[i] = static_cast<float>(ToWhole(floats[i], call.mode) + 0.0);
        }
    } else if (!nearest) {
        for (uint32_t i = 0; i < count; i++) {
            floats[i] = static_cast<float>(ToGrid(floats[i], to, call.mode));
        }
    }
    FromFloats(to, floats, data.dst, count);
}

void SetDeqScale(float scale) { core->deqScale = scale; }
} // namespace opgen
