// What a run counts, and what `opgen explain` shows of it.
#pragma once
#include "memories/regions.h"

namespace opgen {
// What a run did, summed over its cores.
struct Counts {
    uint64_t bytesRead = 0, bytesWritten = 0, scalarAccesses = 0, largestCopy = 0;
    uint64_t allocated[LOCAL_MEMORIES] = {}; // the most that one core had
    double vectorCycles = 0, conflictCycles = 0, chargedBytes = 0, macCycles = 0;
};
extern Counts counts;

void TraceCall(Unit unit, double start, double end, Site site);
void TraceTraffic(const Region& region, uint64_t offset, uint64_t bytes, bool write);
void TraceBuffer(const char* role, Local place, Site site);
void TraceBlockEnd();
void ForgetTrace();
void EmitTrace(const std::vector<Region>& regions);
std::string CountsAsJson();
} // namespace opgen
