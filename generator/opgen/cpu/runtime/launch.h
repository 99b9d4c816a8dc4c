// Runs a kernel's blocks.
#pragma once
#include <cstdint>
#include <functional>
#include "../include/model/abi.h"

namespace opgen {
struct Launched {
    std::function<void()> kernel;
    uint32_t blocks;
    uint64_t key;
    uint8_t *workspace = nullptr, *tiling = nullptr; // known only where the framework lays out the arguments
    uint64_t tilingBytes = 0;
    bool startsTogether = false; // the schedule mode asks for all cores at once
};
// Runs every block on the regions that were added. It returns false if the run was cut short.
bool Launch(const Launched& launched);
const Launched& CurrentLaunch();
void WaitForEveryBlock(Site site);
// sync_all.cpp
void ForgetKernelType();
void CheckKernelType();
} // namespace opgen
