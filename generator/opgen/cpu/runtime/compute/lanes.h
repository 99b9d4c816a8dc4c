// Masks, repeats and strides: which lanes a call works on, and where they are.
#pragma once
#include "../sites.h"

namespace opgen {
struct LaneSet {
    uint64_t bits[2];
    int repeats;
    uint32_t perRepeat, inLast; // in counter mode the last repeat is partly used
    bool On(int repeat, uint32_t lane) const
    {
        return (bits[lane / 64] >> lane % 64 & 1) && (repeat + 1 < repeats || lane < inLast);
    }
    bool Full() const;
    bool FullIn(int repeat) const { return Full() && (repeat + 1 < repeats || inLast == perRepeat); }
};

void LeaveMask(const Lanes& lanes); // as a call that had these lanes does
LaneSet Resolve(const char* api, const Lanes& lanes, uint32_t elementSize, Site site);
// Moves the enabled lanes of one repeat between the UB and a packed copy. A read returns its garbage's source.
SiteId MoveRepeat(const char* api, const Operand& operand, const LaneSet& lanes, int repeat, uint8_t* data,
                  uint8_t* garbage, bool write, SiteId source, Site site);
} // namespace opgen
