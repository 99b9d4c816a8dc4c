// The memory that host code allocates on the device, and launches that may use all of it.
#include <unistd.h>
#include <fstream>
#include "../include/model/direct.h"
#include "launch.h"
#include "memories/global.h"
#include "memories/host_pointers.h"
#include "operator.h"
#include "trace.h"

namespace opgen {
namespace {
std::map<uint8_t*, Region> allocations;
uint64_t tilingKey = 0;
int launches = 0;
bool wasStopped = false; // by a fault, which explains whatever is then unwritten
void (*whenCutShort)() = [] {};

Region* AllocationAt(const void* memory, size_t bytes = 0)
{
    uint8_t* start = static_cast<uint8_t*>(const_cast<void*>(memory));
    const auto after = allocations.upper_bound(start);
    Region* found = after == allocations.begin() ? nullptr : &std::prev(after)->second;
    return found != nullptr && start + bytes <= found->data + found->bytes ? found : nullptr;
}

// opgen judges the values by running the program again, with its own inputs in the first launch's pointer arguments.
bool Substitute(const std::vector<Region*>& arguments)
{
    std::ifstream data(BesideRequest("inputs"), std::ios::binary);
    for (const Substitution& given : settings.substitutions) {
        Region* region = given.argument < arguments.size() ? arguments[given.argument] : nullptr;
        if (region == nullptr || std::max<uint64_t>(given.bytes, 1) != region->bytes) {
            return false;
        }
        region->bytes = given.bytes;
        if (given.isInput) {
            data.read(reinterpret_cast<char*>(region->data), given.bytes);
        }
    }
    return true;
}

void HandBackOutputs(const std::vector<Region*>& arguments)
{
    std::ofstream results(BesideRequest("outputs"), std::ios::binary);
    for (const Substitution& wanted : settings.substitutions) {
        if (!wanted.isInput) {
            CheckOutput(*arguments[wanted.argument]);
            results.write(reinterpret_cast<char*>(arguments[wanted.argument]->data), wanted.bytes);
        }
    }
    Emit("{\"substituted\":true,\"blocks\":" + std::to_string(BlockCount()) + ",\"counts\":" + CountsAsJson() + "}");
}

std::string DescribeArgument(const Region* region)
{
    if (region == nullptr) {
        return "null";
    }
    return "[" + Quote(region->name) + "," + std::to_string(region->bytes) + "," +
           std::to_string(static_cast<int>(region->type)) + "," +
           std::to_string(region->initialised && !region->readFrom.empty()) + "," +
           std::to_string(!region->written.empty()) + "]";
}
} // namespace

void* AllocateDevice(size_t bytes)
{
    static int made = 0;
    uint8_t* memory = AllocateGlobal(bytes);
    allocations[memory] = {"allocation " + std::to_string(++made), memory, bytes, 1, false, false};
    return memory;
}

bool FreeDevice(void* memory)
{
    const auto found = allocations.find(static_cast<uint8_t*>(memory));
    if (found == allocations.end()) {
        return false;
    }
    ReleaseGlobal(found->first, found->second.bytes);
    allocations.erase(found);
    return true;
}

bool OnDevice(const void* memory, size_t bytes) { return AllocationAt(memory, bytes) != nullptr; }

void NoteHostWrite(void* memory, size_t bytes)
{
    if (Region* region = AllocationAt(memory, bytes); region != nullptr && region->bytes == bytes) {
        region->initialised = true;
        region->written.clear();
    }
}

void NoteHostRead(const void* memory, size_t bytes)
{
    if (const Region* region = AllocationAt(memory, bytes);
        region != nullptr && region->data == memory && launches > 0 && !wasStopped) {
        Region part = *region;
        part.bytes = bytes;
        CheckOutput(part);
    }
}

const void* AsKernelSees(const Passed& argument, Site launch)
{
    const bool isReachable = argument.pointer == nullptr || AllocationAt(argument.pointer) != nullptr;
    return isReachable ? argument.pointer : TrapFor(argument.name, launch);
}

bool CallWhenCutShort(void (*function)()) { return (whenCutShort = function) != nullptr; }

void SetTilingKey(uint64_t key) { tilingKey = key; }

bool LaunchNow(const std::function<void()>& kernel, uint32_t blocks, Site site, const std::vector<Passed>& passed)
{
    if (blocks == 0 || blocks > 65535) {
        Report("launch-blocks", site, {blocks});
        return false;
    }
    std::vector<Region*> arguments;
    for (const Passed& argument : passed) {
        arguments.push_back(AllocationAt(argument.pointer));
        if (arguments.back() != nullptr) {
            arguments.back()->name = argument.name;
            arguments.back()->isTensor = true;
        }
    }
    const bool substitutes = !settings.substitutions.empty();
    if (substitutes && !Substitute(arguments)) {
        _exit(0);
    }
    for (size_t i = 0; i < arguments.size() && !substitutes && launches == 0; i++) {
        if (arguments[i] != nullptr && arguments[i]->initialised) { // main's own values are a case too
            std::ofstream(BesideRequest("argument" + std::to_string(i)), std::ios::binary)
                .write(reinterpret_cast<char*>(arguments[i]->data), arguments[i]->bytes);
        }
    }
    for (auto& [memory, region] : allocations) {
        AddRegion(std::move(region));
    }
    const bool finished = Launch({kernel, blocks, tilingKey});
    for (Region& region : TakeRegions()) {
        allocations[region.data] = std::move(region);
    }
    phase = "host";
    wasStopped = wasStopped || !finished;
    if (substitutes) {
        finished ? HandBackOutputs(arguments) : void();
        whenCutShort();
        _exit(0);
    }
    if (launches++ < 2) {
        Emit("{\"launch\":" + JsonList(arguments, DescribeArgument) + ",\"blocks\":" + std::to_string(blocks) +
             ",\"file\":" + Quote(site.file) + ",\"line\":" + std::to_string(site.line) +
             ",\"finished\":" + std::to_string(finished) + "}");
    }
    return finished;
}
} // namespace opgen
