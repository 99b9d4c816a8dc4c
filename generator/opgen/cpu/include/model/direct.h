// Launching a kernel straight from host code, with no OpDef or tiling function: from a unit test, or with <<<...>>>.
#pragma once
#include <functional>
#include <vector>
#include "abi.h"

namespace opgen {
struct Passed {
    const char* name;
    const void* pointer; // null for an argument that is no pointer
};

void* AllocateDevice(size_t bytes);
bool FreeDevice(void* memory);                                 // false if it is not from AllocateDevice
const void* AsKernelSees(const Passed& argument, Site launch); // a trap, for a pointer to host memory
void SetTilingKey(uint64_t key);
bool CallWhenCutShort(void (*function)()); // for when the model ends the program after its first launch
// Every allocation is within the kernel's reach. It returns false if the run was cut short.
bool LaunchNow(const std::function<void()>& kernel, uint32_t blocks, Site site, const std::vector<Passed>& passed = {});
// The same once the stream is synchronised.
void LaunchLater(std::function<void()> kernel, uint32_t blocks, Site site, std::vector<Passed> passed);
} // namespace opgen
