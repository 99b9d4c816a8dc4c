// Masks, repeats and strides: which lanes a call works on, and where they are.
#include "lanes.h"
#include <algorithm>
#include <cstring>
#include "../memories/local.h"
#include "../report.h"
#include "../types.h"

namespace opgen {
namespace {
uint64_t FirstBits(int64_t lanes) { return lanes >= 64 ? ~0ull : lanes <= 0 ? 0 : (1ull << lanes) - 1; }
} // namespace

void SetMask(uint64_t high, uint64_t low)
{
    core->mask[0] = low;
    core->mask[1] = high;
}

void SetMaskCounts(bool counts, Site site)
{
    core->maskCounts = counts;
    core->maskModeSetAt = site;
}

void LeaveMask(const Lanes& lanes)
{
    if (lanes.form == Lanes::COUNT && (soc.arch == 2201 || soc.arch == 2002)) {
        core->maskCounts = false;
        SetMask(~0ull, ~0ull);
    }
}

bool LaneSet::Full() const { return bits[0] == FirstBits(perRepeat) && bits[1] == FirstBits(perRepeat - 64ll); }

LaneSet Resolve(const char* api, const Lanes& lanes, uint32_t elementSize, Site site)
{
    const uint32_t perRepeat = REPEAT / std::max(elementSize, 2u);
    const uint64_t all[2] = {FirstBits(perRepeat), FirstBits(perRepeat - 64ll)};
    if (lanes.form == Lanes::COUNT || core->maskCounts) {
        const int64_t count = lanes.form == Lanes::REGISTER ? core->mask[0] :
                              lanes.form == Lanes::BITS     ? lanes.bits[0] :
                                                              lanes.count;
        const int repeats =
            static_cast<int>(std::min<int64_t>((count + perRepeat - 1) / perRepeat, MEMORIES[UB].extent));
        return {{all[0], all[1]}, repeats, perRepeat, static_cast<uint32_t>((count - 1) % perRepeat + 1)};
    }
    if (lanes.form == Lanes::FIRST) {
        if (lanes.count < 0 || lanes.count > perRepeat) {
            Report("mask-too-long", site, {api, lanes.count, perRepeat});
        }
        SetMask(FirstBits(lanes.count - 64), FirstBits(lanes.count));
    } else if (lanes.form == Lanes::BITS) {
        SetMask(lanes.bits[1], lanes.bits[0]);
    }
    return {{core->mask[0] & all[0], core->mask[1] & all[1]}, lanes.repeats, perRepeat, perRepeat};
}

SiteId MoveRepeat(const char* api, const Operand& operand, const LaneSet& lanes, int repeat, uint8_t* data,
                  uint8_t* garbage, bool write, SiteId source, Site site)
{
    const uint32_t size = SizeOf(operand.type), perBlock = BLOCK / size;
    const bool full = lanes.FullIn(repeat);
    for (uint32_t first = 0, end = 0; first < lanes.perRepeat; first = end) {
        end = !full                    ? first + 1 :
              operand.blockStride == 1 ? lanes.perRepeat :
                                         std::min(first + perBlock, lanes.perRepeat);
        if (!lanes.On(repeat, first)) {
            continue;
        }
        while (end < lanes.perRepeat && (end % perBlock != 0 || operand.blockStride == 1) && lanes.On(repeat, end)) {
            end++;
        }
        const uint64_t offset =
            BLOCK * (uint64_t{operand.repeatStride} * repeat + operand.blockStride * (first / perBlock)) +
            first % perBlock * size;
        const uint64_t bytes = (end - first) * size;
        const Cursor at = Reach(api, VECTOR, operand.tensor, offset, bytes, write, site);
        if (write) {
            std::memcpy(at.Bytes(), data + first * size, bytes);
            std::memcpy(at.Garbage(), garbage + first * size, bytes);
            if (source != 0) {
                at.NoteGarbageSource(bytes, source);
            }
        } else {
            std::memcpy(data + first * size, at.Bytes(), bytes);
            std::memcpy(garbage + first * size, at.Garbage(), bytes);
            source = source != 0 ? source : at.GarbageSource(bytes, site);
        }
    }
    return source;
}
} // namespace opgen
