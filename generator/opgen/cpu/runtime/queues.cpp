// TPipe's allocator and the life of a queue's buffers.
#include "model.h"

namespace opgen {
namespace {
constexpr size_t MAX_BUFFERS = 64;
const char* const STATE_NAMES[] = {"a TBuf's", "free", "allocated", "queued", "dequeued"};

Local Place(Buffer::State state, int queue, uint64_t bytes, Site site)
{
    if (bytes == 0) {
        Report("empty-buffer", site);
    }
    const uint64_t address = core->allocated;
    core->allocated += (bytes + BLOCK - 1) / BLOCK * BLOCK;
    counts.ubBytes = std::max(counts.ubBytes, core->allocated);
    if (core->allocated > soc.ubTotal) {
        Fail("ub-overflow", site, {core->allocated, soc.ubTotal, soc.name, bytes});
    }
    if (core->buffers.size() == MAX_BUFFERS) {
        Report("too-many-buffers", site, {MAX_BUFFERS});
    }
    const Queue* owner = queue < 0 ? nullptr : &core->queues[queue];
    TraceBuffer(!owner || owner->producer == owner->consumer ? "scratch" :
                owner->producer == MTE2                      ? "in" :
                                                               "out",
                address, core->allocated, site);
    core->buffers.push_back({state, address, core->allocated, queue, site});
    return {address, core->allocated, static_cast<int>(core->buffers.size()) - 1};
}

Queue& QueueOf(int id, const char* api, Site site)
{
    lastSite = site;
    if (id < 0 || id >= static_cast<int>(core->queues.size())) {
        Fail("no-buffer", site, {api});
    }
    return core->queues[id];
}

Buffer* BufferOf(int queue, Local tensor, const char* api, Site site)
{
    if (tensor.buffer >= 0 && tensor.buffer < static_cast<int>(core->buffers.size()) &&
        core->buffers[tensor.buffer].queue == queue) {
        return &core->buffers[tensor.buffer];
    }
    Fail("wrong-queue", site, {api});
}

Local TensorIn(int index) { return {core->buffers[index].address, core->buffers[index].end, index}; }
} // namespace

void OpenPipe(void* pipe, Site site)
{
    if (core->pipe != nullptr && core->pipe != pipe && core->allocated > 0) {
        Report("second-pipe", site);
    }
    core->pipe = pipe;
    core->allocated = 0;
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
    core->allocated = 0;
    core->buffers.clear();
    core->queues.clear();
}

int InitQueue(Unit producer, Unit consumer, int depth, int buffers, uint64_t bytes, Site site)
{
    lastSite = site;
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
        Place(Buffer::FREE, id, bytes, site);
    }
    return id;
}

Local InitScratch(uint64_t bytes, Site site)
{
    lastSite = site;
    return Place(Buffer::SCRATCH, -1, bytes, site);
}

Local Slice(Local buffer, uint64_t offset, uint64_t bytes, Site site)
{
    const Local slice{buffer.address + offset, buffer.address + offset + bytes, buffer.buffer};
    Aligned("GetWithOffset", slice, BLOCK, site);
    return slice;
}

Local FreeSpace() { return {core->allocated, std::max(core->allocated, soc.ubTotal), RAW_BUFFER}; }

Local Alloc(int id, Site site)
{
    Queue& queue = QueueOf(id, "AllocTensor", site);
    for (int tried = 0; tried < queue.buffers; tried++) {
        const int index = queue.first + queue.next;
        queue.next = (queue.next + 1) % queue.buffers;
        Buffer& buffer = core->buffers[index];
        if (buffer.state == Buffer::FREE) {
            buffer.state = Buffer::ALLOCATED;
            buffer.taken = site;
            Learn(queue.producer, buffer.handed);
            core->slot[queue.producer] = index - queue.first;
            return TensorIn(index);
        }
    }
    Fail("queue-exhausted", site, {queue.buffers});
}

void EnQue(int id, Local tensor, Unit producer, Site site)
{
    Queue& queue = QueueOf(id, "EnQue", site);
    Buffer* buffer = BufferOf(id, tensor, "EnQue", site);
    if (buffer->state != Buffer::ALLOCATED && buffer->state != Buffer::DEQUEUED) {
        Fail("wrong-state", site, {"EnQue", STATE_NAMES[buffer->state]});
    }
    if (static_cast<int>(queue.waiting.size()) >= queue.depth) {
        Fail("queue-too-deep", site, {queue.depth});
    }
    buffer->state = Buffer::QUEUED;
    buffer->taken = site;
    buffer->handed = queue.producer == queue.consumer ? Clock{} : Finished(producer);
    queue.waiting.push_back(tensor.buffer);
}

Local DeQue(int id, Unit consumer, Site site)
{
    Queue& queue = QueueOf(id, "DeQue", site);
    if (queue.waiting.empty()) {
        Fail("queue-empty", site);
    }
    const int index = queue.waiting.front();
    queue.waiting.pop_front();
    core->buffers[index].state = Buffer::DEQUEUED;
    core->buffers[index].taken = site;
    Learn(consumer, core->buffers[index].handed);
    core->slot[consumer] = index - queue.first;
    return TensorIn(index);
}

void Free(int id, Local tensor, Site site)
{
    Queue& queue = QueueOf(id, "FreeTensor", site);
    Buffer* buffer = BufferOf(id, tensor, "FreeTensor", site);
    if (buffer->state == Buffer::FREE) {
        Report("wrong-state", site, {"FreeTensor", STATE_NAMES[buffer->state]});
    }
    buffer->state = Buffer::FREE;
    buffer->handed = queue.producer == queue.consumer ? Clock{} : Finished(queue.consumer);
}

int Queued(int id) { return static_cast<int>(QueueOf(id, "HasTensorInQue", lastSite).waiting.size()); }

int Idle(int id)
{
    const Queue& queue = QueueOf(id, "HasIdleBuffer", lastSite);
    const auto first = core->buffers.begin() + queue.first;
    return std::count_if(first, first + queue.buffers,
                         [](const Buffer& buffer) { return buffer.state == Buffer::FREE; });
}

void CheckQueuesEmpty()
{
    for (const Buffer& buffer : core->buffers) {
        if (buffer.state > Buffer::FREE) {
            Report(buffer.state == Buffer::QUEUED ? "never-dequeued" : "never-freed", buffer.taken);
        }
    }
}
} // namespace opgen
