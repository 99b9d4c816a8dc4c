// Broadcast, of one or two dimensions.
#include "../memories/local.h"
#include "../types.h"
#include "footprint.h"

namespace opgen {
void Broadcast(Type type, Matrix to, Matrix from, Local scratch, Site site)
{
    if (options.dry) return;
    static constexpr Footprint FOOTPRINT{VECTOR, Scratch::NONE, Footprint::MAY_BE_IN_PLACE, {2, 2}};
    const char* api = "Broadcast";
    Supported(api, type, site);
    const LibraryCall running(api, FOOTPRINT, to.tensor, from.tensor, scratch, site);
    Aligned(api, to.tensor, BLOCK, site);
    Aligned(api, from.tensor, BLOCK, site);
    const uint32_t size = SizeOf(type);
    for (uint64_t i = 0; i < to.rows * to.cols; i++) {
        const uint64_t row = from.rows == 1 ? 0 : i / to.cols, col = from.cols == 1 ? 0 : i % to.cols;
        MoveElement(api, to.tensor, i * size, from.tensor, (row * from.cols + col) * size, size, site);
    }
    ChargeVector(FOOTPRINT.cost.Cycles(size) * to.rows * to.cols * size / REPEAT);
}
} // namespace opgen
