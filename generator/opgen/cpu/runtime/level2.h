// What the cores share: L2, and the memory behind it. Only a traced launch is followed.
#pragma once
#include "../include/model/abi.h"

namespace opgen {
constexpr uint64_t L2_LINE = 512;

// Counts an access, whose bytes weigh `factor` each. It says whether the first core reads the same at the same time.
bool ThroughL2(Global at, uint64_t bytes, double factor, bool write);
void EmptyL2();
} // namespace opgen
