// SyncAll, and what it needs of the kernel's type and its launch.
#include <algorithm>
#include <cstring>
#include <set>
#include "core.h"
#include "cross_core.h"
#include "kernel_type.h"
#include "launch.h"
#include "report.h"

namespace opgen {
namespace {
std::set<const uint8_t*> checkedMarks;
bool awaitsCubes = false;

void Synchronise(bool withCubes, Site site)
{
    const int cores = TypeOfKernel() >= KernelType::CUBE_ONLY ? soc.cores / 2 : soc.cores;
    static bool told = false;
    if (!std::exchange(told, true)) {
        Emit("{\"most_blocks\":" + std::to_string(cores) + "}");
    }
    if (BlockCount() > cores) {
        Fail(cores < soc.cores ? "sync-all-too-many-mixed" : "sync-all-too-many", site, {BlockCount(), cores});
    }
    if (IsRemote(FIX) && core->known[SCALAR][FIX] < core->issued[FIX]) { // no later read is checked against it
        Report("product-not-awaited", site, {Place(core->recentSites[FIX][core->issued[FIX] % RECENT])});
    }
    awaitsCubes = withCubes;
    withCubes || CubeCoresAreIdle() || VectorCores() == 0 ? WaitForEveryBlock(site) : MeetOwnKind(site);
}
} // namespace

void ForgetSyncAll() { checkedMarks.clear(); }
bool AwaitsCubeCores() { return awaitsCubes; }

void SyncAll(bool vectorCoresOnly, Site site)
{
    Require("SyncAll.hard", site);
    const KernelType type = TypeOfKernel();
    if (type == KernelType::VECTOR_ONLY || type == KernelType::CUBE_ONLY) {
        Report(soc.arch == 3510 ? "sync-all-vector-only-950" : "sync-all-vector-only", site);
    }
    if (!vectorCoresOnly && type < KernelType::MIXED_1) {
        Report("sync-all-with-cube", site);
    }
    if (!options.startsTogether && !CurrentLaunch().startsTogether && BlockCount() > 1) {
        Report("sync-all-unscheduled", site);
    }
    Synchronise(!vectorCoresOnly, site);
}

void SyncAllByMarks(Global marks, Site site)
{
    Require("SyncAll.soft", site);
    Synchronise(false, site);
    uint64_t bytes = BLOCK * BlockCount();
    const uint8_t* first = Peek(marks, bytes);
    if (checkedMarks.insert(first).second &&
        std::any_of(first, first + bytes, [](uint8_t byte) { return byte != 0; })) {
        Report("sync-all-marks", site, {BLOCK * BlockCount()});
    }
}
} // namespace opgen
