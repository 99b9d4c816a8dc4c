// The kernel's type, as it is declared or inferred.
#include "kernel_type.h"
#include "core.h"
#include "report.h"
#include "trace.h"

namespace opgen {
namespace {
enum Source { NONE, INFERRED, DEFAULT, FOR_KEY }; // each beats those before it
struct {
    KernelType type = KernelType::UNSTATED;
    Source source = NONE;
    bool hasCubeCode = false;
    Site site;
    uint64_t writtenBefore = 0;
} known;

void Adopt(KernelType type, Source source, bool hasCubeCode, Site site)
{
    if (!soc.splitCores || source <= known.source) {
        return;
    }
    const int vectors = VectorCores(), cubes = CubeCores();
    known = {type, source, hasCubeCode, site, known.writtenBefore};
    if (vectors == VectorCores() && cubes == CubeCores()) {
        return;
    }
    if (counts.bytesWritten > known.writtenBefore) {
        NotModelled("a kernel that writes before its type shows", site);
    }
    throw Restart();
}
} // namespace

void ForgetKernelType() { known = {KernelType::UNSTATED, NONE, false, {}, counts.bytesWritten}; }
KernelType TypeOfKernel() { return known.type; }
Site TypeShownAt() { return known.site; }

int VectorCores()
{
    const bool hasNone = known.type == KernelType::CUBE_ONLY || known.type == KernelType::CUBE;
    return hasNone ? 0 : known.type == KernelType::MIXED_2 ? 2 : 1;
}

int CubeCores() { return known.type >= KernelType::CUBE_ONLY && known.hasCubeCode; }

void DeclareKernelType(KernelType type, const uint64_t* key, bool hasCubeCode, Site site)
{
    if (soc.arch == 3002 || soc.arch == 1001) {
        Report("no-kernel-types", site, {soc.name});
    }
    if (key == nullptr || *key == TilingKey()) {
        Adopt(type, key != nullptr ? FOR_KEY : DEFAULT, hasCubeCode, site);
    }
}

void InferKernelType(KernelType type, Site site) { Adopt(type, INFERRED, true, site); }

bool RunsCubeCalls(Site site)
{
    if (!soc.splitCores) {
        NotModelled("the cube's own calls on this SoC", site);
    }
    InferKernelType(KernelType::MIXED_2, site);
    return core->isCube;
}

bool OnCubeCore() { return core != nullptr && core->isCube; }
int64_t SubBlockCount() { return OnCubeCore() ? 1 : VectorCores(); }
int64_t SubBlockIndex() { return BlockIndex() % SubBlockCount(); }
} // namespace opgen
