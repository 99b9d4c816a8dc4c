// Source lines as small numbers.
#include "sites.h"
#include <algorithm>
#include <unordered_map>
#include <vector>

namespace opgen {
namespace {
std::vector<Site> knownSites(1);
} // namespace

SiteId IdOf(Site site)
{
    static std::unordered_map<uint64_t, SiteId> ids;
    SiteId& id = ids[reinterpret_cast<uintptr_t>(site.file) * 1000003 + site.line];
    if (id == 0) {
        id = static_cast<SiteId>(std::min<size_t>(knownSites.size(), RACED - 1));
        knownSites.push_back(site);
    }
    return id;
}

Site SiteOf(SiteId id) { return knownSites[id & ~RACED]; }

std::string Place(SiteId id) { return std::string(SiteOf(id).file) + ":" + std::to_string(SiteOf(id).line); }
} // namespace opgen
