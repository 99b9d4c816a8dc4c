// A pipe's buffers, and the queues that hand them from unit to unit.
#pragma once
#include <deque>
#include "../sync.h"

namespace opgen {
struct Buffer {
    enum State { SCRATCH, FREE, ALLOCATED, QUEUED, DEQUEUED } state;
    Local place;
    int queue;
    Site taken;
    Clock handed = {}; // what the unit that last gave it up knew to be finished
};
struct Queue {
    Unit producer, consumer;
    int depth, first, buffers, next = 0;
    std::deque<int> waiting;
};

void CheckQueuesEmpty();
} // namespace opgen
