// Element types: their names, and conversion to what the model computes in.
#include "types.h"
#include <algorithm>
#include <cstring>
#include "soc.h"

namespace opgen {
namespace {
template <typename To, typename From>
inline To As(From from)
{
    To to;
    std::memcpy(&to, &from, sizeof(to));
    return to;
}

// These two have no branches, so that the compiler vectorises loops over them.
inline float Widen(uint16_t half)
{
    const uint32_t size = half & 0x7FFFu;
    const uint32_t tiny = -static_cast<uint32_t>(size < 0x400), special = -static_cast<uint32_t>(size >= 0x7C00);
    const uint32_t normal = ((size << 13) + (112u << 23)) | (special & 0x7F800000u);
    const uint32_t subnormal = As<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24f);
    return As<float>((tiny & subnormal) | (~tiny & normal) | (half & 0x8000u) << 16);
}

inline uint16_t Narrow(float value, uint32_t ceiling, uint32_t nan)
{
    const uint32_t bits = As<uint32_t>(value);
    const int32_t size = bits & 0x7FFFFFFF;
    const uint32_t normal = (size - (112u << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
    const uint32_t subnormal = As<uint32_t>(As<float>(size) + 0.5f) - As<uint32_t>(0.5f); // the sum rounds it
    const uint32_t tiny = -static_cast<uint32_t>(size < 113 << 23), huge = -static_cast<uint32_t>(size >= 0x477FF000);
    const uint32_t invalid = -static_cast<uint32_t>(size > 0x7F800000);
    const uint32_t finite = (tiny & subnormal) | (huge & ceiling) | (~tiny & ~huge & normal) | (bits >> 16 & 0x8000);
    return static_cast<uint16_t>((invalid & nan) | (~invalid & finite));
}

template <typename T, typename Wide>
void Load(const uint8_t* from, Wide* __restrict to, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        T value;
        std::memcpy(&value, from + i * sizeof(T), sizeof(T));
        to[i] = static_cast<Wide>(value);
    }
}

template <typename T>
void Store(const int64_t* from, uint8_t* __restrict to, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const T value = static_cast<T>(from[i]);
        std::memcpy(to + i * sizeof(T), &value, sizeof(T));
    }
}
} // namespace

float HalfToFloat(uint16_t bits) { return Widen(bits); }
uint16_t FloatToHalf(float value) { return Narrow(value, 0x7C00, 0x7E00); }
uint16_t FloatToBFloat(float value)
{
    const uint32_t bits = As<uint32_t>(value);
    return value != value ? 0x7FC0 : static_cast<uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

uint32_t SizeOf(Type type)
{
    switch (type) {
        case Type::I8:
        case Type::U8:
        case Type::Bool: return 1;
        case Type::F16:
        case Type::BF16:
        case Type::I16:
        case Type::U16: return 2;
        case Type::I64:
        case Type::U64:
        case Type::F64: return 8;
        default: return 4;
    }
}

const char* NameOf(Type type)
{
    static const char* const NAMES[] = {"float32", "float16", "int8",  "int32",  "uint8",   "",    "int16",
                                        "uint16",  "uint32",  "int64", "uint64", "float64", "bool"};
    return type == Type::BF16 ? "bfloat16" : type > Type::Bool ? "this type" : NAMES[static_cast<int>(type)];
}

bool IsFloat(Type type) { return type == Type::F32 || type == Type::F16 || type == Type::BF16; }

void ToFloats(Type type, const uint8_t* from, float* __restrict to, uint32_t count)
{
    const uint16_t* halves = reinterpret_cast<const uint16_t*>(from);
    if (type == Type::F32) {
        std::memcpy(to, from, count * sizeof(float));
    } else if (type == Type::F16) {
        for (uint32_t i = 0; i < count; i++) to[i] = Widen(halves[i]);
    } else {
        for (uint32_t i = 0; i < count; i++) to[i] = As<float>(static_cast<uint32_t>(halves[i]) << 16);
    }
}

void FromFloats(Type type, const float* from, uint8_t* __restrict to, uint32_t count)
{
    uint16_t* halves = reinterpret_cast<uint16_t*>(to);
    if (type == Type::F16) {
        const uint32_t ceiling = soc.saturates ? 0x7BFF : 0x7C00, nan = soc.saturates ? 0 : 0x7E00;
        for (uint32_t i = 0; i < count; i++) halves[i] = Narrow(from[i], ceiling, nan);
    } else if (type == Type::BF16) {
        for (uint32_t i = 0; i < count; i++) halves[i] = FloatToBFloat(from[i]);
    } else if (options.saturateFloat) {
        for (uint32_t i = 0; i < count; i++) {
            const float value = from[i] != from[i] ? 0 : std::min(std::max(from[i], -0x1.FFFFFEp127f), 0x1.FFFFFEp127f);
            std::memcpy(to + i * sizeof(float), &value, sizeof(float));
        }
    } else {
        std::memcpy(to, from, count * sizeof(float));
    }
}

void ToInts(Type type, const uint8_t* from, int64_t* to, uint32_t count)
{
    switch (type) {
        case Type::I8: return Load<int8_t>(from, to, count);
        case Type::U8:
        case Type::Bool: return Load<uint8_t>(from, to, count);
        case Type::I16: return Load<int16_t>(from, to, count);
        case Type::I32: return Load<int32_t>(from, to, count);
        default:
            return SizeOf(type) == 2 ? Load<uint16_t>(from, to, count) :
                   SizeOf(type) == 4 ? Load<uint32_t>(from, to, count) :
                                       Load<int64_t>(from, to, count);
    }
}

void FromInts(Type type, const int64_t* from, uint8_t* to, uint32_t count)
{
    switch (SizeOf(type)) {
        case 1: return Store<uint8_t>(from, to, count);
        case 2: return Store<uint16_t>(from, to, count);
        case 4: return Store<uint32_t>(from, to, count);
        default: return Store<uint64_t>(from, to, count);
    }
}
} // namespace opgen
