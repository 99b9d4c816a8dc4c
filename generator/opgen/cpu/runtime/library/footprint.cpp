// The one place where a library call's footprint is checked.
#include "footprint.h"
#include <algorithm>
#include "../memories/local.h"
#include "../report.h"

namespace opgen {
void UseScratch(const char* api, Unit unit, Scratch kind, Local given, Site site)
{
    const Memory& ub = core->memories[UB];
    if (kind == Scratch::HIDDEN) {
        if (ub.allocated > soc.ubSafe) {
            Report("hidden-scratch", site, {api, ub.allocated, soc.ubSafe});
        }
    } else if (kind != Scratch::NONE && given.buffer != NO_BUFFER) {
        // The model does not know how much a call needs, so only the first block counts as written.
        if (given.address < given.end && given.end <= MEMORIES[given.memory].extent) {
            Touch(api, unit, given, 0, std::min<uint64_t>(BLOCK, given.end - given.address), true, site);
        }
    } else if (kind == Scratch::GIVEN_OR_UNALLOCATED && ub.Capacity() < ub.allocated + REPEAT) {
        Report("no-room-for-library", site, {api, ub.allocated, ub.Capacity()});
    }
}

void UseScratchOf(const char* api, uint64_t bytes, Local given, Site site)
{
    const Memory& ub = core->memories[UB];
    if (given.buffer != NO_BUFFER) {
        Reach(api, VECTOR, given, 0, bytes, true, site).MarkGarbage(bytes, IdOf(site));
    } else if (ub.Capacity() < ub.allocated + bytes) {
        Report("no-room-for-library", site, {api, ub.allocated, ub.Capacity()});
    }
}

LibraryCall::LibraryCall(const char* api, const Footprint& stated, Local dst, Local src, Local scratch, Site site)
    : footprint(stated), instruction(stated.unit, site)
{
    UseScratch(api, footprint.unit, footprint.scratch, scratch, site);
    if (footprint.placing == Footprint::APART && dst.memory == src.memory && dst.address == src.address) {
        Report("library-in-place", site, {api});
    }
}

LibraryCall::~LibraryCall()
{
    if (footprint.holdsScalarUnit) {
        Learn(SCALAR, Finished(footprint.unit));
    }
}
} // namespace opgen
