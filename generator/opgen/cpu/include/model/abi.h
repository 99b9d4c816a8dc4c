// What kernel headers hand to the runtime. Every API call becomes one plain call, with its operands and source line.
#pragma once
#include <cstddef>
#include <cstdint>

namespace opgen {
struct Site {
    const char* file;
    int line;
    constexpr Site(const char* inFile = "", int atLine = 0) : file(inFile), line(atLine) {}
};
// As a last parameter, this is the caller's line.
#define OPGEN_SITE opgen::Site site = opgen::Site(__builtin_FILE(), __builtin_LINE())

// The values are those of ge::DataType.
enum class Type : uint8_t {
    F32 = 0,
    F16 = 1,
    I8 = 2,
    I32 = 3,
    U8 = 4,
    I16 = 6,
    U16 = 7,
    U32 = 8,
    I64 = 9,
    U64 = 10,
    F64 = 11,
    Bool = 12,
    BF16 = 27,
    Other = 28,
};
enum Unit : int { SCALAR, VECTOR, MTE2, MTE3, MTE1, CUBE, FIX, UNITS, EVERY_UNIT = UNITS };
// Each core has its own of those before GM. runtime/memories/memory.h describes each.
enum MemoryId : int { UB, L1, L0A, L0B, L0C, BIAS_TABLE, LOCAL_MEMORIES, GM = LOCAL_MEMORIES, NO_MEMORY };
constexpr bool IsLocal(MemoryId memory) { return memory < LOCAL_MEMORIES; }

constexpr int NO_BUFFER = -1;  // a tensor that was never given memory
constexpr int RAW_BUFFER = -2; // one placed by address

struct Local {
    uint64_t address = 0;
    uint64_t end = 0;
    int buffer = NO_BUFFER;
    MemoryId memory = UB;
};
struct Global {
    uint8_t* base = nullptr; // as given to SetGlobalBuffer; it tells which tensor is meant
    uint8_t* at = nullptr;
    bool bypassesL2 = false;
    Global operator+(uint64_t bytes) const
    {
        Global further = *this;
        return further.at += bytes, further;
    }
};
struct Operand {
    Local tensor;
    Type type = Type::Other;
    uint32_t blockStride = 1;
    uint32_t repeatStride = 8;
};
struct Lanes {
    enum Form { COUNT, FIRST, BITS, REGISTER } form = COUNT;
    int64_t count = 0; // elements for COUNT, lanes of each repeat for FIRST
    uint64_t bits[2] = {};
    int repeats = 0;
};
struct VectorCall {
    const char* api;
    Lanes lanes;
    Operand dst;
    Operand src[2];
    int sources = 0;
    bool hasScalar = false;
    uint64_t scalar = 0; // the bits of a value of the last source's type
    int mode = 0;        // RoundMode, CMPMODE, SELMODE or ReduceOrder
    Operand extra;       // Select's mask, a reduction's work area, or a library call's scratch
};
struct Matrix {
    Local tensor;
    uint64_t rows, cols;
};
struct CopyEnd {
    CopyEnd(Local at) : memory(at.memory), local(at) {}
    CopyEnd(Global at) : memory(GM), global(at) {}
    MemoryId memory;
    Local local;
    Global global;
    int64_t pitch = 0; // from one row's start to the next
};
// Rows of bytes.
struct CopyCall {
    Type type;
    uint32_t elementSize;
    CopyEnd to, from;
    int64_t rows, rowBytes;
    int64_t count = -1; // what a count form asked for
    bool padded = false, usePadValue = false;
    uint32_t leftPad = 0, rightPad = 0;
    uint64_t padValue = 0;
};

float HalfToFloat(uint16_t bits);
uint16_t FloatToHalf(float value);
uint16_t FloatToBFloat(float value);

void Vector(const VectorCall& call, Site site);
void Reduce(const VectorCall& call, Site site);
uint64_t Rearrange(const VectorCall& call, Site site);
void Copy(const CopyCall& call, Site site);
void AccessLocal(Local tensor, void* value, uint32_t size, bool write, Site site);
void AccessGlobal(Global tensor, void* value, uint32_t size, bool write, Site site);
uint8_t* ExposeLocal(Local tensor);
const uint8_t* Peek(Local tensor, uint64_t& bytes); // for DumpTensor; it cuts `bytes` to what is there
const uint8_t* Peek(Global tensor, uint64_t& bytes);
void SetMask(uint64_t high, uint64_t low);
void SetMaskCounts(bool counts, Site site);
void SetAtomic(char op, Type type, Site site);
void SetDeqScale(float scale);
uint64_t Accumulator();

void Maths(const VectorCall& call, Site site);
void Broadcast(Type type, Matrix to, Matrix from, Local scratch, Site site);
// Rows of `pitch` elements, of which the first `cols` count.
struct Rows {
    Operand tensor;
    uint64_t rows, cols, pitch;
};
void SoftMax(Local to, Operand sum, Operand max, Rows from, Local scratch, Site site);
void FoldMatrix(const char* api, Local to, Rows from, bool alongRows, Local scratch, Site site);
void TransposeBlocks(Type type, const Local* to, const Local* from, bool toHigh, bool fromHigh, Site site);
void AccumulateMatrix(Local to, const Local* lastRow, Rows from, bool alongRows, Local scratch, Site site);

struct Merge {
    Operand dst;
    Local runs[4];
    uint32_t lengths[4];
    bool stopsEarly; // when one run ends
    uint32_t validBits, repeats;
};
struct Selection {
    Operand values;
    Local indices;
    Rows from;
    const Local *givenIndices, *finished; // null unless the call says that it has them
    Local scratch;
    int32_t count;
    bool isSmall, largest;
};
void SortGroups(Operand dst, Local keys, Local indices, int32_t repeats, Site site);
void MergeRuns(const Merge& merge, Site site);
uint16_t MergedFrom(int run);
void SortWhole(Operand dst, Local keys, Local indices, Local scratch, int32_t repeats, bool merges, Site site);
void SplitRecords(Operand keys, Local indices, Local records, int32_t repeats, Site site);
uint32_t RecordElements(uint32_t size);
void SelectTop(const Selection& selection, Site site);
void CheckRecords(const char* api, Type type, int32_t repeats, Site site);
Local LocalAt(uint64_t pointer); // the reverse of GetPhyAddr
void FillGlobal(Global to, uint64_t count, uint32_t size, const void* value, Site site);

void OpenPipe(void* pipe, Site site);
void ClosePipe(void* pipe);
void* CurrentPipe();
void ResetPipe();
int InitQueue(MemoryId in, Unit producer, Unit consumer, int depth, int buffers, uint64_t bytes, Site site);
Local InitScratch(MemoryId in, uint64_t bytes, Site site);
Local Slice(Local buffer, uint64_t offset, uint64_t bytes, Site site);
Local FreeSpace(MemoryId in);
Local Alloc(int queue, Site site);
void EnQue(int queue, Local tensor, Unit producer, Site site);
Local DeQue(int queue, Unit consumer, Site site);
void Free(int queue, Local tensor, Site site);
int Queued(int queue);
int Idle(int queue);

void Barrier(Unit unit, Site site);
void CompilersBarrier(Unit unit, Site site);
void Flag(bool set, Unit from, Unit to, int id, Site site);
int EventId(Unit from, Unit to, bool reserve);
void ReleaseEventId(Unit from, Unit to, int id);
void SyncAll(bool vectorCoresOnly, Site site);
void SyncAllByMarks(Global marks, Site site);
void FlushDataCache(const uint8_t* line); // the whole of it for a null pointer
void SetCrossFlag(int mode, Unit unit, int id, Site site);
void WaitCrossFlag(int mode, int id, Site site);
// An _ONLY type starts without the hardware that cores wait with. A mixed block is a cube core and 1 or 2 vector cores.
enum class KernelType { UNSTATED, VECTOR_ONLY, VECTOR, CUBE_ONLY, CUBE, MIXED_1, MIXED_2 };
// For every key if that is null. `hasCubeCode` is false if the build left out what cube cores would run.
void DeclareKernelType(KernelType type, const uint64_t* key, bool hasCubeCode, Site site);
void InferKernelType(KernelType type, Site site); // as the toolkit does where none is declared
bool OnCubeCore();
int64_t SubBlockIndex();
int64_t SubBlockCount();
void PassSystemWorkspace(uint8_t* start); // in a direct launch

const int64_t& BlockIndex();
const int64_t& AiCoreIndex();
const int64_t& BlockCount();
uint64_t TilingKey();
uint8_t* UserWorkspace(uint8_t* given);
void ReadTiling(void* to, const uint8_t* from, size_t bytes, Site site);
void Require(const char* api, Site site);
void RequireWidth(const char* parameter, int bits, uint64_t value, Site site);
[[noreturn]] void NotModelled(const char* what, Site site);
void AssertFailed(const char* condition, Site site);
void Print(const char* format, ...);
} // namespace opgen
