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
    bool startsTogether = false;          // the schedule mode asks for all cores at once
    uint64_t workspaceBytes = UINT64_MAX; // with the system's part, where that is known
};
// Runs every block on the regions that were added. It returns false if the run was cut short.
bool Launch(const Launched& launched);
const Launched& CurrentLaunch();
void WaitForEveryBlock(Site site);
void WaitForOthers(const std::function<bool()>& isReady, int flag, Site site);
bool CubeCoresAreIdle(); // all have ended, and none wrote to GM
} // namespace opgen
