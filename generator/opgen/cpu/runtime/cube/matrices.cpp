// The cube's arithmetic. Its order of summation is not published, so this takes the least accurate: one by one.
#include "matrices.h"
#include <algorithm>
#include <cstring>
#include "../memories/memory.h"
#include "../types.h"

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define OPGEN_WIDEST __attribute__((target_clones("avx2", "default")))
#else
#define OPGEN_WIDEST
#endif

namespace opgen {
namespace {
constexpr int64_t DOWN = 4, ACROSS = 16; // sums that stay in registers
constexpr int64_t SLICE = 512;           // of K; fp32 adds so many products of bytes exactly

// Its lines side by side in groups of `width`, the last one filled with zeros.
template <int64_t width>
void Pack(const Factor& factor, int64_t first, int64_t count, std::vector<float>& packed)
{
    packed.assign((factor.lines + width - 1) / width * width * count, 0);
    const int64_t toLine = factor.linesAreRows ? factor.depth : 1, toNext = factor.linesAreRows ? 1 : factor.lines;
    for (int64_t line = 0; line < factor.lines; line += width) {
        const int64_t lines = std::min(width, factor.lines - line);
        for (int64_t k = 0; k < count; k++) {
            const float* from = factor.values.data() + line * toLine + (first + k) * toNext;
            for (int64_t i = 0; i < lines; i++) packed[line * count + k * width + i] = from[i * toLine];
        }
    }
}

OPGEN_WIDEST void AddProducts(const float* left, const float* right, int64_t count, float* sums, int64_t pitch)
{
    typedef float Eight __attribute__((vector_size(32), aligned(4)));
    Eight held[DOWN][2];
    for (int i = 0; i < DOWN; i++) std::memcpy(held[i], sums + i * pitch, sizeof(held[i]));
    for (int64_t k = 0; k < count; k++, left += DOWN, right += ACROSS) {
        const Eight low = *reinterpret_cast<const Eight*>(right), high = *reinterpret_cast<const Eight*>(right + 8);
        for (int i = 0; i < DOWN; i++) {
            held[i][0] += left[i] * low;
            held[i][1] += left[i] * high;
        }
    }
    for (int i = 0; i < DOWN; i++) std::memcpy(sums + i * pitch, held[i], sizeof(held[i]));
}
} // namespace

void Factor::Put(Type type, int64_t row, int64_t col, int64_t count, const uint8_t* bytes, const uint8_t* shadow,
                 SiteId source)
{
    float* to = values.data() + row * Cols() + col;
    if (type == Type::I8) {
        std::copy_n(reinterpret_cast<const int8_t*>(bytes), count, to);
    } else {
        ToFloats(type, bytes, to, count);
    }
    for (int64_t i = 0; source != 0 && i < count; i++) {
        if (AnyGarbage(shadow + i * SizeOf(type), SizeOf(type))) {
            garbage[linesAreRows ? row : col + i] = source;
            to[i] = 0;
        }
    }
}

void Factor::RoundToHf32()
{
    const int dropped = soc.arch == 3510 ? 13 : 12;
    for (float& value : values) {
        uint32_t& bits = reinterpret_cast<uint32_t&>(value);
        bits = value != value ? bits : (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
    }
}

void Sums::Put(Type type, int64_t row, int64_t col, int64_t count, const uint8_t* bytes, SiteId garbageFrom)
{
    std::vector<float> floats(type == Type::I32 ? 0 : count);
    if (type == Type::I32) {
        std::copy_n(reinterpret_cast<const int32_t*>(bytes), count, &values[row * cols + col]);
    } else {
        ToFloats(type, bytes, floats.data(), count);
        std::copy_n(floats.data(), count, &values[row * cols + col]);
    }
    for (int64_t i = 0; garbageFrom != 0 && i < count; i++) Spoil(row * cols + col + i, garbageFrom);
}

void Sums::Get(Type type, int64_t row, int64_t col, int64_t count, uint8_t* bytes) const
{
    const double* from = &values[row * cols + col];
    if (type == Type::I32) {
        std::copy_n(from, count, reinterpret_cast<int32_t*>(bytes));
    } else {
        FromFloats(type, std::vector<float>(from, from + count).data(), bytes, count);
    }
}

void Sums::RepeatFirstRow()
{
    for (int64_t row = 1; row < rows; row++) {
        std::copy_n(values.data(), cols, &values[row * cols]);
        std::copy_n(garbage.data(), garbage.empty() ? 0 : cols, garbage.data() + row * cols);
    }
}

void Sums::Spoil(int64_t at, SiteId source)
{
    garbage.resize(values.size());
    garbage[at] = source;
}

int64_t Sums::AlikeFrom(int64_t row, int64_t col, int64_t end) const
{
    int64_t last = garbage.empty() ? end : col;
    while (last < end && GarbageAt(row, last) == GarbageAt(row, col)) last++;
    return last - col;
}

void Sums::Add(const Factor& left, const Factor& right, bool areIntegers)
{
    const int64_t pitch = (cols + ACROSS - 1) / ACROSS * ACROSS;
    std::vector<float> held((rows + DOWN - 1) / DOWN * DOWN * pitch), a, b;
    const auto each = [&](auto change) {
        for (int64_t row = 0; row < rows; row++) {
            for (int64_t col = 0; col < cols; col++) change(values[row * cols + col], held[row * pitch + col]);
        }
    };
    each([&](double sum, float& own) { own = areIntegers ? 0 : sum; });
    for (int64_t first = 0; first < left.depth; first += SLICE) {
        const int64_t count = std::min(SLICE, left.depth - first);
        Pack<DOWN>(left, first, count, a);
        Pack<ACROSS>(right, first, count, b);
        for (int64_t col = 0; col < cols; col += ACROSS) {
            for (int64_t row = 0; row < rows; row += DOWN) {
                AddProducts(&a[row * count], &b[col * count], count, &held[row * pitch + col], pitch);
            }
        }
        if (areIntegers) {
            each([](double& sum, float& own) { sum = std::clamp<double>(sum + own, INT32_MIN, INT32_MAX), own = 0; });
        }
    }
    each([&](double& sum, float own) { sum = areIntegers ? sum : own; });
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t col = 0; col < cols; col++) {
            if ((left.garbage[row] | right.garbage[col]) != 0) {
                Spoil(row * cols + col, left.garbage[row] != 0 ? left.garbage[row] : right.garbage[col]);
            }
        }
    }
}
} // namespace opgen
