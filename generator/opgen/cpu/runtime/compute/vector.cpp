// The elementwise calls of the basic API: what the SoC allows of each.
#include <string_view>
#include "../core.h"
#include "../library/footprint.h"
#include "../report.h"
#include "../types.h"
#include "elementwise.h"
#include "lanes.h"

namespace opgen {
namespace {
const char* const ROUND_MODES[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                   "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

void CheckCast(const VectorCall& call, Site site)
{
    const Type type = call.src[0].type;
    static uint8_t allowed[32][32]; // a bit for each mode
    uint8_t& modes = allowed[static_cast<int>(type)][static_cast<int>(call.dst.type)];
    const bool scaled = type == Type::I32 && call.dst.type == Type::F16 && core->deqScale != 0;
    if (modes >> call.mode & 1 || scaled) {
        return;
    }
    const std::string row = std::string("Cast.") + NameOf(type) + "." + NameOf(call.dst.type);
    std::string known;
    for (const std::string& mode : soc.apis[row]) {
        known += (known.empty() ? "" : ", ") + mode;
    }
    if (Has(row, ROUND_MODES[call.mode % 7])) {
        modes |= 1 << call.mode;
    } else {
        Report(known.empty() ? "no-such-cast" : "no-such-round-mode", site,
               {NameOf(type), NameOf(call.dst.type), soc.name, ROUND_MODES[call.mode % 7], known});
    }
}

void CheckSupport(const VectorCall& call, Site site)
{
    const std::string_view name = call.api;
    const Type type = LaneType(call);
    Supported(call.api, type, site);
    if (name.substr(0, 7) == "Compare" && type == Type::I32 && soc.arch == 2201 && call.mode != 2) {
        Report("int-compare", site, {call.api, soc.name});
    }
    if (name == "Select" && call.mode != SELECT_FROM_FIRST_REPEAT) {
        Require("Select.per_element", site);
        if (soc.arch == 2201 || soc.arch == 2002) {
            UseScratch(call.api, VECTOR, Scratch::HIDDEN, {}, site);
        }
    }
}
} // namespace

void Vector(const VectorCall& given, Site site)
{
    if (options.dry || core->isCube) return;
    VectorCall call = given;
    const std::string_view name = call.api;
    // Before 950 these count 16-bit lanes whatever the type, and so leave half of a wider tensor untouched.
    if ((name == "And" || name == "Or") && soc.arch == 2201 && SizeOf(call.dst.type) == 4 && !IsFloat(call.dst.type)) {
        Report("wide-bitwise", site, {call.api});
        call.dst.type = call.src[0].type = call.src[1].type = Type::U16;
    }
    static bool approximates = false;
    if ((name == "Reciprocal" || name == "Rsqrt") && !std::exchange(approximates, true)) {
        Emit("{\"approximate\":" + Quote(call.api) + ",\"file\":" + Quote(site.file) +
             ",\"line\":" + std::to_string(site.line) + "}");
    }
    const Instruction instruction(VECTOR, site);
    name == "Cast" ? CheckCast(call, site) : CheckSupport(call, site);
    RunElementwise(OperationFor(call.api), call, site);
    LeaveMask(call.lanes);
}
} // namespace opgen
