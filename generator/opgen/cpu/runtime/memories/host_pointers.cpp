#include "host_pointers.h"
#include <sys/mman.h>
#include <new>
#include <vector>
#include "../report.h"

namespace opgen {
namespace {
constexpr uintptr_t LENGTH = 1 << 22; // bytes. A first access further in is still a crash

struct Trap {
    const void* start;
    const char* argument;
    Site launch;
};
std::vector<Trap> traps;
} // namespace

const void* TrapFor(const char* argument, Site launch)
{
    for (const Trap& trap : traps) {
        if (trap.argument == argument && trap.launch.line == launch.line) {
            return trap.start;
        }
    }
    const void* start = mmap(nullptr, LENGTH, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        throw std::bad_alloc();
    }
    traps.push_back({start, argument, launch});
    return start;
}

bool ReportIfTrap(const void* at)
{
    for (const Trap& trap : traps) {
        if (reinterpret_cast<uintptr_t>(at) - reinterpret_cast<uintptr_t>(trap.start) < LENGTH) {
            Report("host-pointer", trap.launch, {trap.argument});
            return true;
        }
    }
    return false;
}
} // namespace opgen
