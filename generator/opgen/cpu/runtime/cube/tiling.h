// The Matmul tilings that the host has made in this run.
#pragma once
#include <vector>
#include "../../include/model/cube_abi.h"
#include "../../include/model/cube_wish.h"

namespace opgen {
std::vector<CubeWish> WishesFor(const TCubeTiling& tiling);              // those that it may have come from
const char* WhyIllegal(const TCubeTiling& tiling, uint32_t elementSize); // the field or memory at fault, or null
} // namespace opgen
