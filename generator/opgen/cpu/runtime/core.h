// The state of one core.
#pragma once
#include <deque>
#include <map>
#include <memory>
#include <vector>
#include "memories/memory.h"
#include "memories/queues.h"
#include "sync.h"

namespace opgen {
constexpr uint32_t RECENT = 1 << 14; // calls of each unit whose line and time are kept

struct Product;

struct Core {
    Core() {}                   // so that the long arrays are not cleared
    int index = 0;              // among all the cores of a launch
    bool isCube = false;        // a cube core of a split chip
    std::map<int, Clock> heard; // by core: what cross-core flags have shown to be finished there
    bool HasHeard(int other, Unit unit, uint32_t time) const
    {
        const auto found = heard.find(other);
        return found != heard.end() && found->second[unit] >= time;
    }
    int products = 0;       // the Matmul objects that it registered
    bool isServing = false; // it is a cube core that only takes the vector cores' orders
    std::vector<std::shared_ptr<Product>> objects;
    const Product* openProduct = nullptr; // the one that has worked since its End
    std::vector<Memory> memories{MEMORIES, MEMORIES + LOCAL_MEMORIES};

    Clock issued = {};
    Clock known[UNITS] = {}; // at the start of each unit's next operation
    SiteId recentSites[UNITS][RECENT];
    std::map<std::array<int, 3>, std::deque<SetFlag>> flags;
    uint8_t reservedEvents[UNITS][UNITS] = {};

    // Modelled time, in cycles since the block began.
    Clock firstCall = {};
    double freeAt[UNITS] = {}, finishedAt[UNITS][RECENT], doneAt = 0, charged = 0;
    int slot[UNITS] = {}; // which of its queue's buffers each unit took last

    void* pipe = nullptr;
    std::vector<Buffer> buffers;
    std::vector<Queue> queues;

    uint64_t mask[2] = {};
    bool maskCounts = false;
    Site maskModeSetAt, atomicSetAt;
    char atomic = 0;
    Type atomicType = Type::Other;
    float deqScale = 0;
    uint64_t accumulator = 0;
    uint16_t mergedFrom[4] = {}; // by the last MrgSort, from each run
    struct {
        uint64_t value;
        uint32_t time; // on MTE3's clock
        SiteId site;
    } lastFill = {};
};
inline Core* core = nullptr; // the one whose turn it is
} // namespace opgen
