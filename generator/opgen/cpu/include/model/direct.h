// Launching a kernel straight from host code, with no OpDef or tiling function: from a unit test, or with <<<...>>>.
#pragma once
#include <functional>
#include "abi.h"

namespace opgen {
void* AllocateDevice(size_t bytes);
bool FreeDevice(void* memory); // false if it is not from AllocateDevice
void SetTilingKey(uint64_t key);
// Every allocation is within the kernel's reach. It returns false if the run was cut short.
bool LaunchNow(const std::function<void()>& kernel, uint32_t blocks, Site site);
} // namespace opgen
