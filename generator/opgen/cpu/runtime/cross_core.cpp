// Flags between cores. Each carries what its core knows to be finished, so that GM accesses after the wait are ordered.
#include "cross_core.h"
#include <algorithm>
#include "core.h"
#include "cost.h"
#include "kernel_type.h"
#include "launch.h"
#include "report.h"

namespace opgen {
namespace {
enum Mode { OWN_KIND, NEIGHBOURS, CUBE_AND_VECTORS, ONE_PAIR = 4 };
constexpr int FLAGS = 16, SYNC_ALL_FLAG = 14;

struct Signal {
    std::map<int, Clock> finished;
    double time;
};
struct Mailbox {
    std::map<int, std::deque<Signal>> from; // by the core that set it
    size_t senders = 0;                     // how many must have, for a wait to end
};
std::map<std::pair<int, int>, Mailbox> mailboxes; // by core and flag

void Send(int firstCore, int cores, size_t senders, Unit unit, int id)
{
    Signal signal{core->heard, std::max(core->freeAt[unit], core->freeAt[SCALAR])};
    signal.finished[core->index] = Finished(unit);
    signal.finished[core->index][SCALAR] = core->issued[SCALAR];
    for (int to = firstCore; to < firstCore + cores; to++) {
        Mailbox& box = mailboxes[{to, id}];
        box.senders = senders;
        box.from[core->index].push_back(signal);
    }
}

void SendToOwnKind(Unit unit, int id)
{
    const int vectors = VectorCores() * BlockCount(), count = core->isCube ? BlockCount() : vectors;
    Send(core->isCube ? vectors : 0, count, count, unit, id);
}

void Receive(int id, Site site)
{
    Mailbox& box = mailboxes[{core->index, id}];
    const auto isReady = [&box] {
        const auto isSet = [](const auto& entry) { return !entry.second.empty(); };
        return box.senders > 0 &&
               static_cast<size_t>(std::count_if(box.from.begin(), box.from.end(), isSet)) >= box.senders;
    };
    WaitForOthers(isReady, id, site);
    for (auto& [sender, signals] : box.from) {
        if (signals.empty()) {
            continue;
        }
        for (const auto& [other, finished] : signals.front().finished) {
            Clock& heard = core->heard[other];
            std::transform(heard.begin(), heard.end(), finished.begin(), heard.begin(),
                           [](uint32_t a, uint32_t b) { return std::max(a, b); });
        }
        WaitUntil(signals.front().time);
        signals.pop_front();
    }
}

void CheckFlag(int mode, int id, Site site)
{
    lastSite = site;
    Require("CrossCoreSetFlag", site);
    if (mode == ONE_PAIR) {
        NotModelled("cross-core flags of mode 4", site);
    }
    if (id >= FLAGS) {
        Report("parameter-range", site, {"CrossCoreSetFlag", "flagId", id, FLAGS - 1});
    }
    if (id < 2 * core->products && VectorCores() > 0) {
        Report("cross-flag-taken", site, {id, 2 * core->products});
    }
}
} // namespace

void ForgetCrossFlags()
{
    mailboxes.clear();
    ForgetSyncAll();
}

void SetCrossFlag(int mode, Unit unit, int id, Site site)
{
    CheckFlag(mode, id, site);
    if (mode != OWN_KIND) {
        InferKernelType(KernelType::MIXED_2, site);
    }
    const KernelType type = TypeOfKernel();
    if (type == KernelType::VECTOR_ONLY || type == KernelType::CUBE_ONLY ||
        (mode != OWN_KIND && type < KernelType::MIXED_1) || unit == SCALAR || unit >= UNITS ||
        mode > CUBE_AND_VECTORS) {
        Fail("cross-flag-form", site, {mode});
    }
    const int each = VectorCores(), block = AiCoreIndex();
    if (mode == OWN_KIND) {
        SendToOwnKind(unit, id);
    } else if (mode == NEIGHBOURS || core->isCube) {
        Send(block * each, each, mode == NEIGHBOURS ? each : 1, unit, id);
    } else {
        Send(each * BlockCount() + block, 1, each, unit, id);
    }
}

void WaitCrossFlag(int mode, int id, Site site)
{
    CheckFlag(mode, id, site);
    Receive(id, site);
}

void MeetOwnKind(Site site)
{
    Barrier(EVERY_UNIT, site);
    WaitUntil(Now());
    SendToOwnKind(MTE3, SYNC_ALL_FLAG);
    Receive(SYNC_ALL_FLAG, site);
    ResumeAfter(Now());
}
} // namespace opgen
