// SyncAll, and what it needs of the kernel's type and its launch.
#include <algorithm>
#include <cstring>
#include <set>
#include "core.h"
#include "launch.h"
#include "report.h"

namespace opgen {
namespace {
KernelType declared = KernelType::UNSTATED;
bool declaredForKey = false;
Site declaredAt;
std::set<const uint8_t*> checkedMarks;

void Synchronise(Site site)
{
    const int cores = soc.splitCores && declared == KernelType::MIXED ? soc.cores / 2 : soc.cores;
    static bool told = false;
    if (!std::exchange(told, true)) {
        Emit("{\"most_blocks\":" + std::to_string(cores) + "}");
    }
    if (BlockCount() > cores) {
        Fail(cores < soc.cores ? "sync-all-too-many-mixed" : "sync-all-too-many", site, {BlockCount(), cores});
    }
    WaitForEveryBlock(site);
}
} // namespace

void ForgetKernelType()
{
    declared = KernelType::UNSTATED;
    declaredForKey = false;
    checkedMarks.clear();
}

void DeclareKernelType(KernelType type, const uint64_t* key, Site site)
{
    if (soc.arch == 3002 || soc.arch == 1001) {
        Report("no-kernel-types", site, {soc.name});
    }
    if (!soc.splitCores || (key != nullptr ? *key != TilingKey() : declaredForKey)) {
        return;
    }
    declared = type;
    declaredForKey = key != nullptr;
    declaredAt = site;
}

// Not at the declaration, since one for the tiling key may still replace it.
void CheckKernelType()
{
    if (declared == KernelType::WITH_CUBE) {
        NotModelled("kernels of this type, which needs the cube cores", declaredAt);
    }
}

void SyncAll(bool vectorCoresOnly, Site site)
{
    Require("SyncAll.hard", site);
    if (declared == KernelType::VECTOR_ONLY) {
        Report(soc.arch == 3510 ? "sync-all-vector-only-950" : "sync-all-vector-only", site);
    }
    if (!vectorCoresOnly && declared != KernelType::MIXED) {
        Report("sync-all-with-cube", site);
    }
    if (!options.startsTogether && !CurrentLaunch().startsTogether && BlockCount() > 1) {
        Report("sync-all-unscheduled", site);
    }
    Synchronise(site);
}

void SyncAllByMarks(Global marks, Site site)
{
    Require("SyncAll.soft", site);
    Synchronise(site);
    uint64_t bytes = BLOCK * BlockCount();
    const uint8_t* first = Peek(marks, bytes);
    if (checkedMarks.insert(first).second &&
        std::any_of(first, first + bytes, [](uint8_t byte) { return byte != 0; })) {
        Report("sync-all-marks", site, {BLOCK * BlockCount()});
    }
}
} // namespace opgen
