// The life of a queue's buffers.
#include "queues.h"
#include <algorithm>
#include "../core.h"
#include "../report.h"

namespace opgen {
namespace {
const char* const STATE_NAMES[] = {"a TBuf's", "free", "allocated", "queued", "dequeued"};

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
} // namespace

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
            return buffer.place;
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
    return core->buffers[index].place;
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
