// Runs a kernel's blocks. Each has its own thread and core, but only one runs at a time, until it ends or reaches
// SyncAll.
#include "launch.h"
#include <pthread.h>
#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include "core.h"
#include "cost.h"
#include "memories/global.h"
#include "report.h"
#include "trace.h"

namespace opgen {
namespace {
struct Block {
    int index;
    pthread_t thread = {};
    std::unique_ptr<Core> state;
    bool ended = false;
    Site waitingAt;
    std::condition_variable woken;
};

struct Grid : Launched {
    bool stopped = false;
    std::mutex lock;
    std::condition_variable handedBack;
    Block* running = nullptr;
    double lastArrival = 0, releasedAt = 0; // modelled, at the coming SyncAll and the one before
};
Grid* grid = nullptr;
int64_t blockIndex = 0, blockCount = 0;

void HandBack(bool forGood)
{
    std::unique_lock<std::mutex> held(grid->lock);
    Block* self = grid->running;
    self->ended = forGood;
    grid->running = nullptr;
    grid->handedBack.notify_one();
    if (!forGood) {
        self->woken.wait(held, [&] { return grid->running == self; });
    }
}

// They outlast the kernel.
void CheckModesRestored()
{
    if (core->atomic != 0) {
        Report("atomic-left-on", core->atomicSetAt);
    }
    if (core->maskCounts) {
        Report("counter-mode-left-on", core->maskModeSetAt);
    }
}

void* RunBlock(void*)
{
    CatchSignals(0);
    try {
        grid->kernel();
        CheckQueuesEmpty();
        CheckFlagsConsumed();
        CheckModesRestored();
        TraceBlockEnd();
    } catch (const Stop&) {
        grid->stopped = true;
    }
    FlushDataCache(nullptr);
    HandBack(true);
    return nullptr;
}

// A core's clocks run on from block to block, so that its access times need no clearing.
void Prepare(Core& fresh, int index)
{
    core = &fresh;
    core->index = index;
    for (Memory& memory : core->memories) {
        memory.Poison();
    }
    ResetPipe();
    StartClock();
    core->pipe = nullptr;
    core->flags.clear();
    std::memset(core->reservedEvents, 0, sizeof(core->reservedEvents));
    SetMask(~0ull, ~0ull);
    core->maskCounts = false;
    core->atomic = 0;
    core->deqScale = 0;
    core->lastFill = {};
}

void Resume(Block& block, std::unique_ptr<Core>& spare)
{
    std::unique_lock<std::mutex> held(grid->lock);
    grid->running = &block;
    blockIndex = block.index;
    if (block.state == nullptr) {
        block.state = spare != nullptr ? std::move(spare) : std::make_unique<Core>();
        Prepare(*block.state, block.index);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 2 << 20);
        if (pthread_create(&block.thread, &attributes, RunBlock, nullptr) != 0) {
            throw std::bad_alloc();
        }
    }
    core = block.state.get();
    block.woken.notify_one();
    grid->handedBack.wait(held, [] { return grid->running == nullptr; });
    held.unlock();
    if (block.ended) {
        pthread_join(block.thread, nullptr);
        spare = std::move(block.state);
    }
}
} // namespace

bool Launch(const Launched& launched)
{
    Grid own{launched};
    grid = &own;
    const uint32_t blocks = blockCount = launched.blocks;
    phase = "kernel";
    ForgetKernelType();
    std::vector<Block> all(blocks);
    std::unique_ptr<Core> spare;
    for (uint32_t i = 0; i < blocks; i++) {
        all[i].index = options.reverseBlocks ? blocks - 1 - i : i;
    }
    for (bool waiting = true; waiting;) {
        for (Block& block : all) { // once stopped, those that wait are woken only to end
            if (!block.ended && (!grid->stopped || block.state != nullptr)) {
                Resume(block, spare);
            }
        }
        EndEpoch();
        grid->releasedAt = grid->lastArrival;
        const auto parked = std::find_if(all.begin(), all.end(), [](const Block& b) { return b.state != nullptr; });
        const auto gone = std::find_if(all.begin(), all.end(), [](const Block& b) { return b.ended; });
        waiting = parked != all.end();
        if (waiting && gone != all.end() && !grid->stopped) {
            Report("sync-all-missed", parked->waitingAt, {parked->index, gone->index});
            grid->stopped = true;
        }
    }
    std::vector<const Region*> tensors;
    for (const Region& region : Regions()) {
        if (region.isTensor) tensors.push_back(&region);
    }
    Emit("{\"reach\":" +
         JsonList(tensors,
                  [](const Region* r) {
                      return "[" + Quote(r->name) + "," + std::to_string(r->reach) + "," + std::to_string(r->bytes) +
                             "]";
                  }) +
         "}");
    for (const Region& region : Regions()) {
        if (region.isOutput && !grid->stopped && !options.dry) {
            CheckOutput(region);
        }
    }
    if (!grid->stopped) {
        EmitTrace(Regions());
    }
    return !grid->stopped;
}

const Launched& CurrentLaunch() { return *grid; }

void WaitForEveryBlock(Site site)
{
    Barrier(EVERY_UNIT, site);
    grid->running->waitingAt = site;
    grid->lastArrival = std::max(grid->lastArrival, Now());
    HandBack(false);
    ResumeAfter(grid->releasedAt);
    if (grid->stopped) {
        throw Stop();
    }
}

const int64_t& BlockIndex() { return blockIndex; }
const int64_t& BlockCount() { return blockCount; }
uint64_t TilingKey() { return grid->key; }
uint8_t* UserWorkspace(uint8_t* given) { return grid->workspace != nullptr ? grid->workspace : given; }

void ReadTiling(void* to, const uint8_t* from, size_t bytes, Site site)
{
    lastSite = site;
    if (grid->tiling == nullptr) {
        return static_cast<void>(std::memcpy(to, from, bytes));
    }
    const uint64_t given = (grid->tilingBytes + 7) / 8 * 8;
    if (from != grid->tiling) {
        Fail("not-the-tiling", site);
    }
    if (bytes > std::max<uint64_t>(given, 8)) {
        Report("tiling-too-short", site, {bytes, grid->tilingBytes});
    }
    std::memset(to, POISON, bytes);
    std::memcpy(to, from, std::min<uint64_t>(bytes, given));
    if (given == 0 && bytes > 1) {
        Fail("tiling-too-short", site, {bytes, 0});
    }
}
} // namespace opgen
