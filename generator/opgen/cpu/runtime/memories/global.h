// The checks on every access to GM.
#pragma once
#include "regions.h"

namespace opgen {
void ReadGlobal(const char* api, Global from, uint64_t offset, uint64_t bytes, uint8_t* to, uint8_t* garbage,
                SiteId& source, Unit unit, Site site);
void WriteGlobal(const char* api, Global to, uint64_t offset, uint64_t bytes, const uint8_t* from, SiteId garbageFrom,
                 Unit unit, Site site);
int Epoch();     // how often EndEpoch has run
void EndEpoch(); // when every running core has reached a SyncAll, and at the end of a launch
void CheckOutput(const Region& region);
// Combines `from` into `to`, as the core's atomic mode says.
void Accumulate(uint8_t* to, const uint8_t* from, uint64_t bytes);
} // namespace opgen
