// The model runs its cores in turn, and a device runs them at once. So a line's age is what this core has brought in
// since the line was used, times the number of cores.
#include "level2.h"
#include <algorithm>
#include <array>
#include <unordered_map>
#include "core.h"
#include "kernel_type.h"
#include "trace.h"

namespace opgen {
namespace {
constexpr uint64_t PAGE_LINES = 64, MAX_READS = 1 << 20;

struct Resident {
    int32_t usedAt = -1;
    bool isDirty = false;
};
struct Progress {
    int32_t lines = 0; // brought in
    size_t reads = 0;
};
std::unordered_map<uintptr_t, std::array<Resident, PAGE_LINES>> pages;
std::map<int, Progress> progress;                // by core
std::vector<const uint8_t*> readsOfFirstCore[2]; // of the vector cores, and of the cube cores

bool FollowsFirstCore(const uint8_t* start, Progress& own)
{
    const size_t turn = own.reads++;
    std::vector<const uint8_t*>& reads = readsOfFirstCore[core->isCube];
    if (&own == &progress.lower_bound(core->isCube ? soc.cores : 0)->second) {
        turn < MAX_READS ? reads.push_back(start) : void();
        return false;
    }
    return turn < reads.size() && reads[turn] == start;
}
} // namespace

bool ThroughL2(Global at, uint64_t bytes, double factor, bool write)
{
    Progress& own = progress[PhysicalCore()];
    (write ? counts.storedBytes : counts.loadedBytes) += bytes * factor;
    if (at.bypassesL2) {
        (write ? counts.writtenPastL2 : counts.readPastL2) += bytes * factor;
        return !write && FollowsFirstCore(at.at, own);
    }
    const int64_t cores = std::min<int64_t>(BlockCount() * std::max(VectorCores(), 1), soc.cores);
    const uintptr_t start = reinterpret_cast<uintptr_t>(at.at);
    for (uintptr_t number = start / L2_LINE; number * L2_LINE < start + bytes; number++) {
        Resident& line = pages[number / PAGE_LINES][number % PAGE_LINES];
        if (line.usedAt < 0 || (own.lines - line.usedAt) * cores > static_cast<int64_t>(soc.l2 / L2_LINE)) {
            own.lines++;
            line.isDirty = false;
            counts.missedBytes += write ? 0 : L2_LINE * factor;
        }
        counts.dirtiedBytes += write && !line.isDirty ? L2_LINE * factor : 0;
        line = {std::max(line.usedAt, own.lines), line.isDirty || write};
    }
    return !write && FollowsFirstCore(at.at, own);
}

void EmptyL2()
{
    pages.clear();
    progress.clear();
    for (auto& reads : readsOfFirstCore) reads.clear();
}
} // namespace opgen
