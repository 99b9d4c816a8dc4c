// An operation on each lane. Floats compute in fp32 and round once a call; integers wrap.
#pragma once
#include "../cost.h"

namespace opgen {
constexpr uint32_t CHUNK = 1024; // the most elements that Compute takes at once

constexpr int SELECT_FROM_FIRST_REPEAT = 0; // SELMODE::VSEL_CMPMASK_SPR

inline Type LaneType(const VectorCall& call) { return call.sources > 0 ? call.src[0].type : call.dst.type; }

using FloatLoop = void (*)(float* d, const float* a, const float* b, uint32_t n);
using IntLoop = void (*)(int64_t* d, const int64_t* a, const int64_t* b, uint32_t n, int bits);

// Each makes its loop from an expression in a, b and the destination's old value d.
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

// Both keep a NaN.
inline float Larger(float a, float b) { return a > b || a != a ? a : b; }
inline float Smaller(float a, float b) { return a < b || a != a ? a : b; }

struct Operation {
    enum Kind { PLAIN, INEXACT, ACCUMULATES, MOVES, COMPARES, SELECTS } kind;
    FloatLoop floats;
    IntLoop ints;
    Cost cost; // of a library call
};

struct Packed {
    uint8_t* dst;
    const uint8_t *a, *b, *bits;
    uint32_t count;
};

const Operation& OperationFor(const char* api); // of the basic API
void Compute(const Operation& operation, const VectorCall& call, const Packed& data);
void Convert(const VectorCall& call, const Packed& data);
// Checks the operands, computes and charges, within the caller's Instruction.
void RunElementwise(const Operation& operation, const VectorCall& call, Site site);
} // namespace opgen
