// A kernel's positions, and the memory and the units that each stands for.
#pragma once

namespace AscendC {
enum class TPosition : int32_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    TSCM,
    MAX
};
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
using QuePosition = TPosition;
} // namespace AscendC

namespace opgen {
using AscendC::TPosition;

constexpr MemoryId MemoryAt(TPosition at)
{
    switch (at) {
        case TPosition::GM: return GM;
        case TPosition::VECIN:
        case TPosition::VECOUT:
        case TPosition::VECCALC: return UB;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1: return L1;
        case TPosition::A2: return L0A;
        case TPosition::B2: return L0B;
        case TPosition::C2: return BIAS_TABLE;
        case TPosition::CO1: return L0C;
        default: return NO_MEMORY;
    }
}
// Where a queue's buffers lie.
constexpr MemoryId MemoryBetween(TPosition from, TPosition to) { return MemoryAt(IsLocal(MemoryAt(to)) ? to : from); }
// Only InitBuffer refuses a position that the model lacks. A tensor that is placed there without it lies in the UB.
constexpr MemoryId MemoryOrUb(TPosition at) { return IsLocal(MemoryAt(at)) ? MemoryAt(at) : UB; }

// The unit that fills a queue's buffers, and the one that empties them.
constexpr Unit Producer(TPosition from, TPosition to)
{
    if (const MemoryId in = MemoryBetween(from, to); IsLocal(in) && in != UB) {
        return in == L1 ? MTE2 : in == L0C ? CUBE : MTE1;
    }
    return from == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT) ? MTE2 : VECTOR;
}
constexpr Unit Consumer(TPosition from, TPosition to)
{
    if (const MemoryId in = MemoryBetween(from, to); IsLocal(in) && in != UB) {
        return in == L1 ? MTE1 : in == L0C ? FIX : CUBE;
    }
    return to == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT) ? MTE3 : VECTOR;
}
} // namespace opgen
