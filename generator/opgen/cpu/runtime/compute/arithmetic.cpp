// Applies an operation to packed lanes.
#include <cmath>
#include <cstring>
#include "../soc.h"
#include "../types.h"
#include "elementwise.h"

namespace opgen {
namespace {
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
