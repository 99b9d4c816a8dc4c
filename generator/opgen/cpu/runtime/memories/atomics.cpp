// The atomic modes, in which a copy to GM combines with what is there.
#include <algorithm>
#include "../core.h"
#include "../types.h"
#include "global.h"

namespace opgen {
void SetAtomic(char op, Type type, Site site)
{
    if (op != 0) {
        Supported(op == '+' ? "SetAtomicAdd" : "SetAtomicMax", type, site);
    }
    core->atomic = op;
    core->atomicSetAt = site;
    core->atomicType = type;
}

void Accumulate(uint8_t* to, const uint8_t* from, uint64_t bytes)
{
    const Type type = core->atomicType;
    const auto combine = [](auto a, auto b) {
        return core->atomic == '+' ? a + b : core->atomic == '>' ? std::max(a, b) : std::min(a, b);
    };
    for (uint64_t at = 0; at + SizeOf(type) <= bytes; at += SizeOf(type)) {
        if (IsFloat(type)) {
            float a, b;
            ToFloats(type, to + at, &a, 1);
            ToFloats(type, from + at, &b, 1);
            a = combine(a, b);
            FromFloats(type, &a, to + at, 1);
        } else {
            int64_t a, b;
            ToInts(type, to + at, &a, 1);
            ToInts(type, from + at, &b, 1);
            a = combine(a, b);
            FromInts(type, &a, to + at, 1);
        }
    }
}
} // namespace opgen
