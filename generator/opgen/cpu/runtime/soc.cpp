// Which calls and types the SoC has.
#include "soc.h"
#include <algorithm>
#include <unordered_map>
#include "report.h"
#include "types.h"

namespace opgen {
Soc soc;
Options options;

bool Has(const std::string& api, const std::string& variant)
{
    const auto row = soc.apis.find(api);
    return row != soc.apis.end() && std::count(row->second.begin(), row->second.end(), variant) > 0;
}

bool Supported(const char* api, Type type, Site site)
{
    static std::unordered_map<const char*, uint64_t> allowed; // by the literal's address, a bit for each type
    const uint64_t bit = 1ull << static_cast<int>(type);
    if (allowed[api] & bit || Has(api, NameOf(type))) {
        allowed[api] |= bit;
        return true;
    }
    std::string others;
    for (const std::string& name : soc.apis[api]) {
        others += (others.empty() ? "" : ", ") + name;
    }
    Report(others.empty() ? "no-such-call" : "no-such-dtype", site, {api, soc.name, NameOf(type), others});
    return false;
}

void Require(const char* api, Site site)
{
    if (!Has(api, "any")) {
        Report("no-such-call", site, {api, soc.name});
    }
}
} // namespace opgen
