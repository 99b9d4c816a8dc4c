// TPipe, which lays out a core's buffers in its memories.
#include <algorithm>
#include "../core.h"
#include "../report.h"
#include "../trace.h"
#include "local.h"

namespace opgen {
namespace {
constexpr size_t MAX_BUFFERS = 64;

Memory& MemoryForBuffers(MemoryId id, Site site)
{
    if (!IsLocal(id)) {
        NotModelled("buffers at this position", site);
    }
    if (id != UB) {
        InferKernelType(KernelType::MIXED_2, site);
    }
    return core->memories[id];
}

void ReleaseMemories()
{
    for (Memory& memory : core->memories) {
        memory.allocated = 0;
    }
}

Local AddBuffer(Memory& memory, Buffer::State state, int queue, uint64_t bytes, Site site)
{
    if (bytes == 0) {
        Report("empty-buffer", site);
    }
    Local place = memory.Allocate(bytes, site);
    place.buffer = static_cast<int>(core->buffers.size());
    if (core->buffers.size() == MAX_BUFFERS) {
        Report("too-many-buffers", site, {MAX_BUFFERS});
    }
    const Queue* owner = queue < 0 ? nullptr : &core->queues[queue];
    TraceBuffer(!owner || owner->producer == owner->consumer ? "scratch" :
                owner->producer == MTE2                      ? "in" :
                                                               "out",
                place, site);
    core->buffers.push_back({state, place, queue, site});
    return place;
}
} // namespace

void OpenPipe(void* pipe, Site site)
{
    const auto inUse = [](const Memory& memory) { return memory.allocated > 0; };
    if (core->pipe != nullptr && core->pipe != pipe &&
        std::any_of(core->memories.begin(), core->memories.end(), inUse)) {
        Report("second-pipe", site);
    }
    core->pipe = pipe;
    ReleaseMemories();
    core->atomic = 0;
    core->maskCounts &= !soc.splitCores;
    if (soc.arch == 2201) {
        SetMask(~0ull, ~0ull);
    }
}

void ClosePipe(void* pipe)
{
    if (core->pipe == pipe) {
        core->pipe = nullptr;
        Barrier(EVERY_UNIT, lastSite);
    }
}

void* CurrentPipe() { return core->pipe; }

void ResetPipe()
{
    Barrier(EVERY_UNIT, lastSite);
    ReleaseMemories();
    core->buffers.clear();
    core->queues.clear();
}

int InitQueue(MemoryId in, Unit producer, Unit consumer, int depth, int buffers, uint64_t bytes, Site site)
{
    lastSite = site;
    Memory& memory = MemoryForBuffers(in, site);
    int total = buffers;
    for (const Queue& other : core->queues) {
        total += other.producer == producer && other.consumer == consumer ? other.buffers : 0;
    }
    if (total > soc.queueBuffers && total - buffers <= soc.queueBuffers && producer != consumer) {
        Report("queue-position-full", site, {total, soc.queueBuffers, soc.name});
    }
    const int id = static_cast<int>(core->queues.size());
    core->queues.push_back(
        {producer, consumer, depth > 0 ? depth : buffers, static_cast<int>(core->buffers.size()), buffers});
    for (int i = 0; i < buffers; i++) {
        AddBuffer(memory, Buffer::FREE, id, bytes, site);
    }
    return id;
}

Local InitScratch(MemoryId in, uint64_t bytes, Site site)
{
    lastSite = site;
    return AddBuffer(MemoryForBuffers(in, site), Buffer::SCRATCH, -1, bytes, site);
}

Local Slice(Local buffer, uint64_t offset, uint64_t bytes, Site site)
{
    const Local slice{buffer.address + offset, buffer.address + offset + bytes, buffer.buffer, buffer.memory};
    Aligned("GetWithOffset", slice, BLOCK, site);
    return slice;
}

Local FreeSpace(MemoryId in) { return core->memories[in].Unallocated(); }
} // namespace opgen
