// Runs a kernel's blocks. Each has its own thread and core, but only one runs at a time, until it ends or has to
// wait for another.
#include "launch.h"
#include <pthread.h>
#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include "core.h"
#include "cost.h"
#include "cross_core.h"
#include "kernel_type.h"
#include "memories/global.h"
#include "report.h"
#include "trace.h"

namespace opgen {
namespace {
struct Block {
    int index; // as GetBlockIdx gives it
    bool isCube = false;
    bool ended = false, isServing = false, hasRegistered = false;
    std::function<bool()> isReady; // while it waits for a flag
    int flag = 0;
    bool atSyncAll = false;
    pthread_t thread = {};
    std::unique_ptr<Core> state;
    Site waitingAt;
    std::condition_variable woken;
};

struct Grid : Launched {
    bool stopped = false, restarts = false, cubesWrote = false;
    std::deque<Block> all;
    std::mutex lock;
    std::condition_variable handedBack;
    Block* running = nullptr;
    double lastArrival = 0, releasedAt = 0; // modelled, at the coming SyncAll and the one before
};
Grid* grid = nullptr;

int NumberOf(const Block& block) { return block.index + (block.isCube ? VectorCores() * grid->blocks : 0); }
int64_t blockIndex = 0, aiCoreIndex = 0, blockCount = 0;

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
    } catch (const Restart&) {
        grid->stopped = grid->restarts = true;
    }
    grid->running->isServing = core->isServing;
    grid->running->hasRegistered = core->products > 0;
    FlushDataCache(nullptr);
    HandBack(true);
    return nullptr;
}

// A core's clocks run on from block to block, so that its access times need no clearing.
void Prepare(Core& fresh, const Block& block)
{
    core = &fresh;
    core->index = NumberOf(block);
    core->isCube = block.isCube;
    core->isServing = false;
    core->products = 0;
    core->openProduct = nullptr;
    core->objects.clear();
    core->heard.clear();
    std::fill_n(core->known, UNITS, core->issued);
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
    aiCoreIndex = block.isCube ? block.index : block.index / VectorCores();
    if (block.state == nullptr) {
        block.state = spare != nullptr ? std::move(spare) : std::make_unique<Core>();
        Prepare(*block.state, block);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 2 << 20);
        if (pthread_create(&block.thread, &attributes, RunBlock, nullptr) != 0) {
            throw std::bad_alloc();
        }
    }
    core = block.state.get();
    const uint64_t written = counts.bytesWritten;
    block.woken.notify_one();
    grid->handedBack.wait(held, [] { return grid->running == nullptr; });
    grid->cubesWrote |= block.isCube && counts.bytesWritten > written;
    held.unlock();
    if (block.ended) {
        pthread_join(block.thread, nullptr);
        spare = std::move(block.state);
    }
}

template <typename Test>
Block* First(Test test)
{
    const auto found = std::find_if(grid->all.begin(), grid->all.end(), test);
    return found == grid->all.end() ? nullptr : &*found;
}

void AddBlocks(int count, bool isCube)
{
    for (int i = 0; i < count; i++) {
        Block& block = grid->all.emplace_back();
        block.index = options.reverseBlocks ? count - 1 - i : i;
        block.isCube = isCube;
    }
}

// When no block can go on by itself.
void ReleaseOrReport()
{
    const bool areIdle = CubeCoresAreIdle() && !AwaitsCubeCores();
    const Block* flagged = First([](const Block& b) { return !b.ended && b.isReady; });
    const Block* parked = First([](const Block& b) { return b.atSyncAll; });
    const Block* gone = First([&](const Block& b) { return b.ended && !(b.isCube && areIdle); });
    if (flagged != nullptr) {
        Report("cross-flag-never-set", flagged->waitingAt, {flagged->flag});
    } else if (parked != nullptr && gone != nullptr) {
        Report("sync-all-missed", parked->waitingAt, {NumberOf(*parked), NumberOf(*gone)});
    }
    grid->stopped = flagged != nullptr || (parked != nullptr && gone != nullptr);
    EndEpoch();
    grid->releasedAt = grid->lastArrival;
    for (Block& block : grid->all) {
        block.atSyncAll = false;
    }
}

void RunBlocks()
{
    grid->all.clear();
    grid->stopped = grid->restarts = false;
    ForgetCrossFlags();
    AddBlocks(CubeCores() * grid->blocks, true); // first, so that it is known whether they only serve
    AddBlocks(VectorCores() * grid->blocks, false);
    std::unique_ptr<Core> spare;
    for (bool isOver = false; !isOver;) {
        bool moved = false;
        for (Block& block : grid->all) { // once stopped, those that wait are woken only to end
            const bool isDue =
                grid->stopped ? block.state != nullptr : !block.atSyncAll && (!block.isReady || block.isReady());
            if (!block.ended && isDue) {
                Resume(block, spare);
                moved = true;
            }
        }
        if (!moved) {
            isOver = grid->stopped || First([](const Block& b) { return !b.ended; }) == nullptr;
            grid->stopped ? EndEpoch() : ReleaseOrReport();
        }
    }
    const Block* server = First([](const Block& b) { return b.isServing; });
    const Block* absent = First([](const Block& b) { return !b.isCube && !b.hasRegistered; });
    if (server != nullptr && absent != nullptr && !grid->stopped) {
        Report("matmul-never-registered", TypeShownAt(), {absent->index});
    }
}
} // namespace

bool Launch(const Launched& launched)
{
    Grid own{launched};
    grid = &own;
    blockCount = launched.blocks;
    phase = "kernel";
    ForgetKernelType();
    do {
        ForgetTrace();
        RunBlocks();
    } while (grid->restarts);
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
    grid->running->atSyncAll = true;
    grid->lastArrival = std::max(grid->lastArrival, Now());
    HandBack(false);
    ResumeAfter(grid->releasedAt);
    if (grid->stopped) {
        throw Stop();
    }
}

void WaitForOthers(const std::function<bool()>& isReady, int flag, Site site)
{
    Block* self = grid->running;
    if (!isReady()) {
        self->isReady = isReady;
        self->flag = flag;
        self->waitingAt = site;
        HandBack(false);
        self->isReady = nullptr;
    }
    if (grid->stopped) {
        throw Stop();
    }
}

bool CubeCoresAreIdle()
{
    return !grid->cubesWrote && First([](const Block& b) { return b.isCube && !b.ended; }) == nullptr;
}

const int64_t& BlockIndex() { return blockIndex; }
const int64_t& AiCoreIndex() { return aiCoreIndex; }
const int64_t& BlockCount() { return blockCount; }
uint64_t TilingKey() { return grid->key; }

void PassSystemWorkspace(uint8_t* start)
{
    uint64_t bytes = UINT64_MAX;
    Peek(Global{start, start}, bytes);
    grid->workspaceBytes = bytes;
    grid->workspace = start + soc.workspaceKernel;
}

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
