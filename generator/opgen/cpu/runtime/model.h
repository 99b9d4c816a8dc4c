// The state that the runtime's parts share: the SoC, one core, and the ways to touch memory.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>
#include "../include/model/abi.h"

namespace opgen {
constexpr uint32_t BLOCK = 32;
constexpr uint32_t REPEAT = 256;
constexpr uint32_t MAX_UB = 256 * 1024;
constexpr uint32_t RECENT = 1 << 14; // calls of each unit whose line and time are kept
constexpr uint8_t POISON = 0xFD;     // what fresh memory holds: NaN as half, -4e37 as float

struct Soc {
    std::string name, shortName, chip;
    int version, arch, cores, mhz, queueBuffers, mallocExtra;
    uint64_t ubReported, ubTotal, ubSafe, l1, workspaceHost, workspaceKernel;
    double copyRate; // bytes a cycle, for one core
    bool splitCores, saturates, vectorInOrder, emptyCopyOk, hasSession;
    std::map<std::string, std::vector<std::string>> apis; // to dtypes, rounding modes or "any"
};
struct Options {
    bool autoSync = true;
    bool reverseBlocks = false;
    bool trace = false;
    // The harsher arithmetic of `opgen test --harsh`.
    int ulpError = 0;
    bool flushSubnormals = false;
    bool saturateFloat = false;
};
extern Soc soc;
extern Options options;

// report.cpp
struct Text {
    std::string value;
    Text(const char* text) : value(text) {}
    Text(char* text) : value(text) {}
    Text(std::string text) : value(std::move(text)) {}
    template <typename N>
    Text(N number) : value(std::to_string(number))
    {
    }
};
struct Stop {};          // thrown where the device would hang or abort, so that the run cannot go on
using SiteId = uint16_t; // 0 is no site
SiteId IdOf(Site site);
Site SiteOf(SiteId id);
std::string Place(SiteId id);
std::string Quote(const std::string& text);
template <typename Items, typename Show>
std::string JsonList(const Items& items, Show show)
{
    std::string text;
    for (const auto& item : items) {
        text += (text.empty() ? "" : ",") + show(item);
    }
    return "[" + text + "]";
}
void Emit(const std::string& json);
void Report(const char* rule, Site site, std::initializer_list<Text> details = {});
[[noreturn]] void Fail(const char* rule, Site site, std::initializer_list<Text> details = {});
void OpenReport(const char* path);
void CatchSignals(int seconds);
extern Site lastSite;
extern const char* phase;

// types.cpp
uint32_t SizeOf(Type type);
const char* NameOf(Type type);
bool IsFloat(Type type);
bool Has(const std::string& api, const std::string& variant);
bool Supported(const char* api, Type type, Site site); // reports if not
void ToFloats(Type type, const uint8_t* from, float* to, uint32_t count);
void FromFloats(Type type, const float* from, uint8_t* to, uint32_t count); // rounds, and saturates where the SoC does
void ToInts(Type type, const uint8_t* from, int64_t* to, uint32_t count);
void FromInts(Type type, const int64_t* from, uint8_t* to, uint32_t count);

// For each unit, the number of its operations that are known to be finished.
using Clock = std::array<uint32_t, UNITS>;

struct Buffer {
    enum State { SCRATCH, FREE, ALLOCATED, QUEUED, DEQUEUED } state;
    uint64_t address, end;
    int queue;
    Site taken;
    Clock handed = {}; // what the unit that last gave it up knew to be finished
};
struct Queue {
    Unit producer, consumer;
    int depth, first, buffers, next = 0;
    std::deque<int> waiting;
};
struct SetFlag {
    Clock known;
    Site site;
};

struct Core {
    int index = 0;
    alignas(64) uint8_t ub[MAX_UB];
    uint8_t garbage[MAX_UB];            // the bits that hold nothing meaningful
    SiteId garbageFrom[MAX_UB / BLOCK]; // the call that first read them
    uint64_t touchedEnd = MAX_UB;

    Clock issued = {};
    Clock known[UNITS] = {};                            // at the start of each unit's next operation
    uint32_t lastAccess[2][UNITS][MAX_UB / BLOCK] = {}; // [is a write]
    SiteId recentSites[UNITS][RECENT] = {};
    std::map<std::array<int, 3>, std::deque<SetFlag>> flags;
    uint8_t reservedEvents[UNITS][UNITS] = {};

    // Modelled time, in cycles since the block began.
    Clock firstCall = {};
    double freeAt[UNITS] = {}, finishedAt[UNITS][RECENT], charged = 0;
    int slot[UNITS] = {}; // which of its queue's buffers each unit took last

    void* pipe = nullptr;
    uint64_t allocated = 0;
    std::vector<Buffer> buffers;
    std::vector<Queue> queues;

    uint64_t mask[2] = {};
    bool maskCounts = false;
    char atomic = 0;
    Type atomicType = Type::Other;
    float deqScale = 0;
    uint64_t accumulator = 0;
};
extern Core* core;

// What a run did, summed over its cores.
struct Counts {
    uint64_t bytesRead = 0, bytesWritten = 0, scalarAccesses = 0, largestCopy = 0, ubBytes = 0;
    double vectorCycles = 0, conflictCycles = 0, chargedBytes = 0;
};
extern Counts counts;

// sync.cpp
void Begin(Unit unit, Site site);
Clock Finished(Unit unit);
void Learn(Unit unit, const Clock& finished);
// These return false if they report a race.
bool CheckOrder(Unit unit, uint64_t address, uint64_t bytes, bool write, Site site);
bool CheckOrderAfter(Unit unit, Unit earlier, uint32_t time, SiteId where, const char* memory, Site site);
void CheckFlagsConsumed();
const char* NameOf(Unit unit);

// cost.cpp
// One API call on a unit. What is charged while this lives is the call's time.
struct Instruction {
    Instruction(Unit on, Site at);
    ~Instruction();
    const Unit unit;
    const Site site;
};
void ChargeVector(double cycles, double stalls = 0);
double BankStalls(const VectorCall& call, bool readsDestination, double cyclesPerRepeat); // for each repeat
void ChargeCopy(const uint8_t* start, uint64_t bytes);
void ChargeScalar(bool inGlobalMemory);
void StartClock();
double Now();
void ResumeAfter(double lastArrival);

// local.cpp
void ResetLocal();
// Checks an access to the UB and orders it. Where it returns false, the bytes do not exist.
bool Touch(const char* api, Unit unit, Local tensor, uint64_t offset, uint64_t bytes, bool write, Site site);
bool Aligned(const char* api, Local tensor, uint32_t alignment, Site site);
bool AnyGarbage(const uint8_t* shadow, uint64_t bytes);
SiteId GarbageSource(uint64_t address, uint64_t bytes, Site reader); // 0 if all is meaningful
void MarkGarbage(uint64_t address, uint64_t bytes, SiteId source);
void NoteGarbageSource(uint64_t address, uint64_t bytes, SiteId source);
void UseHiddenScratch(const char* api, Site site);

// queues.cpp
void CheckQueuesEmpty();

// global.cpp
struct Span {
    uint64_t end;
    int core, epoch;
    Unit unit;
    uint32_t time;
    SiteId site, garbageFrom;
    bool atomic;
};
struct Region {
    std::string name;
    uint8_t* data;
    uint64_t bytes;
    uint32_t elementSize;
    bool initialised, isOutput;
    bool isTensor = false, wasRead = false; // a tensor is an input or output, as opposed to workspace or tiling data
    Type type = Type::Other;                // where only the kernel's copies tell it
    std::map<uint64_t, Span> written;
    std::map<std::pair<uint64_t, int>, SiteId> scalarLines; // by cache line and core, since the last SyncAll
};
constexpr SiteId RACED = 0x8000; // set in a garbage source: the bytes were another core's
uint8_t* AllocateGlobal(uint64_t bytes);
void ReleaseGlobal(uint8_t* data, uint64_t bytes);
void AddRegion(Region region);
void ReadGlobal(const char* api, Global from, uint64_t offset, uint64_t bytes, uint8_t* to, uint8_t* garbage,
                SiteId& source, Unit unit, Site site);
void WriteGlobal(const char* api, Global to, uint64_t offset, uint64_t bytes, const uint8_t* from, SiteId garbageFrom,
                 Unit unit, Site site);
void EndEpoch();
void CheckOutput(const Region& region);
void NoteType(Global tensor, Type type, uint32_t size);
const std::vector<Region>& Regions();
std::vector<Region> TakeRegions();

// trace.cpp
void TraceCall(Unit unit, double start, double end, Site site);
void TraceTraffic(const Region& region, uint64_t offset, uint64_t bytes, bool write);
void TraceBuffer(const char* role, uint64_t address, uint64_t end, Site site);
void TraceBlockEnd();
void EmitTrace(const std::vector<Region>& regions);
std::string CountsAsJson();

// lanes.cpp
struct LaneSet {
    uint64_t bits[2];
    int repeats;
    uint32_t perRepeat, inLast; // in counter mode the last repeat is partly used
    bool On(int repeat, uint32_t lane) const
    {
        return (bits[lane / 64] >> lane % 64 & 1) && (repeat + 1 < repeats || lane < inLast);
    }
    bool Full() const;
    bool FullIn(int repeat) const { return Full() && (repeat + 1 < repeats || inLast == perRepeat); }
};
LaneSet Resolve(const char* api, const Lanes& lanes, uint32_t elementSize, Site site);
// Moves the enabled lanes of one repeat between the UB and a packed copy. A read returns its garbage's source.
SiteId MoveRepeat(const char* api, const Operand& operand, const LaneSet& lanes, int repeat, uint8_t* data,
                  uint8_t* garbage, bool write, SiteId source, Site site);

// arithmetic.cpp
struct Packed {
    uint8_t* dst;
    const uint8_t *a, *b, *bits;
    uint32_t count;
};
struct Operation;
const Operation& OperationFor(const char* api);
bool IsHighLevel(const Operation& operation);
bool ReadsDestination(const Operation& operation);
double CyclesPerRepeat(const Operation& operation, Type type);
void Compute(const Operation& operation, const VectorCall& call, const Packed& data);
void Convert(const VectorCall& call, const Packed& data);
constexpr uint32_t CHUNK = 1024; // the most elements that Compute takes at once

// launch.cpp
struct Launched {
    std::function<void()> kernel;
    uint32_t blocks;
    uint64_t key;
    uint8_t *workspace = nullptr, *tiling = nullptr; // known only where the framework lays out the arguments
    uint64_t tilingBytes = 0;
};
// Runs every block on the regions that were added. It returns false if the run was cut short.
bool Launch(const Launched& launched);
} // namespace opgen
