// What a run counts, and what `opgen explain` shows of it.
#pragma once
#include "memories/regions.h"

namespace opgen {
// What a run did, summed over its cores.
struct Counts {
    uint64_t bytesRead = 0, bytesWritten = 0, scalarAccesses = 0, largestCopy = 0;
    uint64_t allocated[LOCAL_MEMORIES] = {}; // the most that one core had
    double vectorCycles = 0, conflictCycles = 0, macCycles = 0, unalignedBytes = 0;
    // In a traced launch, as level2.cpp weighs them.
    double loadedBytes = 0, storedBytes = 0, missedBytes = 0, dirtiedBytes = 0, readPastL2 = 0, writtenPastL2 = 0;
};
extern Counts counts;

int PhysicalCore(); // that runs this block
void TraceCall(Unit unit, double start, double end, double starting, Site site);
void TraceTraffic(const Region& region, uint64_t offset, uint64_t bytes, bool write);
void TraceBuffer(const char* role, Local place, Site site);
void TraceBlockEnd();
void ForgetTrace();
void EmitTrace(const std::vector<Region>& regions);
std::string CountsAsJson();
} // namespace opgen
