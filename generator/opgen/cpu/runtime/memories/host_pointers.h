// A launch may pass any pointer that its kernel never follows. So one that is not to device memory becomes a trap.
#pragma once
#include "../sites.h"

namespace opgen {
const void* TrapFor(const char* argument, Site launch);
bool ReportIfTrap(const void* at); // whether it is one
} // namespace opgen
