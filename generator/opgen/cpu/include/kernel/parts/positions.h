// A kernel's positions, and the memory and the units that each stands for.
#pragma once

namespace AscendC {
enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, MAX };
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
        default: return NO_MEMORY; // the cube unit's
    }
}
// Where a queue's buffers lie.
constexpr MemoryId MemoryBetween(TPosition from, TPosition to) { return MemoryAt(IsLocal(MemoryAt(to)) ? to : from); }
// Only InitBuffer refuses a position that the model lacks. A tensor that is placed there without it lies in the UB.
constexpr MemoryId MemoryOrUb(TPosition at) { return IsLocal(MemoryAt(at)) ? MemoryAt(at) : UB; }

// The unit that fills a queue's buffers, and the one that empties them.
constexpr Unit Producer(TPosition from, TPosition to)
{
    return from == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT) ? MTE2 : VECTOR;
}
constexpr Unit Consumer(TPosition from, TPosition to)
{
    return to == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT) ? MTE3 : VECTOR;
}
} // namespace opgen
