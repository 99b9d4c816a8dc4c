// Source lines as small numbers, so that each block of memory can remember one.
#pragma once
#include <string>
#include "../include/model/abi.h"

namespace opgen {
using SiteId = uint16_t;         // 0 is no site
constexpr SiteId RACED = 0x8000; // set in a garbage source: the bytes were another core's

SiteId IdOf(Site site);
Site SiteOf(SiteId id);
std::string Place(SiteId id);
} // namespace opgen
