// What the cube's headers hand to the runtime: the Matmul class, and the calls that it is made of.
#pragma once
#include "abi.h"
#include "library_tilings.h"

namespace opgen {
enum class MatrixFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class BatchLayout { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum Role { LEFT, RIGHT, RESULT, BIAS, ROLES };

struct MatrixKind {
    MemoryId memory;
    MatrixFormat format;
    Type type;
    bool mayTranspose;
    BatchLayout layout;
};
// A Matmul object, as its template arguments give it. The runtime keeps its state.
struct ProductKind {
    MatrixKind matrices[ROLES];
    bool isClient; // it sends its work to a cube core
    bool isNorm, takesLongRows, isNBatch, hasBiasForEach;
    bool isModelled;
};
struct Output {
    CopyEnd to;
    int atomic;
    bool sequential, waits;
};
struct Batches {
    uint32_t left, right, loops = 1;
    uint64_t leftStep = 0, rightStep = 0;
};

bool RegisterProducts(bool cubeOnly, int objects, Site site); // false if this core's work ends there
int OpenProduct(const ProductKind& kind, const TCubeTiling& tiling, bool isRegistered, Site site);
void SetPitches(int product, int m, int n, int ka, int kb, int ofResult, Site site);
void SetShare(int product, int m, int n, int k, Site site);
void SetMatrix(int product, Role role, CopyEnd at, bool transposed, Site site);
void DropBias(int product, Site site);
void SetProductWorkspace(int product, CopyEnd at, Site site);
void UseHf32(int product, bool on, Site site);
bool NextBlock(int product, bool adds, bool waits, Site site);
void StoreBlock(int product, const Output& output, Site site);
void MultiplyShare(int product, const Output& output, Site site);
void MultiplyBatches(int product, const Batches& batches, const Output* output, Site site); // null: to its workspace
void AwaitProducts(Site site);
void EndProduct(int product, Site site);

// Fractals are 16 rows of 32 bytes.
struct ToFractals {
    uint64_t matrices, rows, cols, matrixPitch, rowPitch, stripPitch, toRowPitch, toMatrixPitch;
};
// Squares of elements. One is a fractal, or with `turns` as many as make a square. Steps count fractals.
struct FractalRun {
    int64_t count, first, step, toFirst, toStep;
    bool turns;
    int64_t partStep = 1, toPartStep = 1; // within a square
};
struct FractalProduct {
    Type type, sumType;
    Local sums, left, right;
    const Local* bias;
    int64_t m, n, k;
    bool clears, fromBiasTable, isVector, alignsDepth, hasUnitFlag;
};
struct FromFractals {
    Type type, sumType;
    int64_t rows, cols, stripPitch, toPitch, matrices, matrixPitch, toMatrixPitch;
    bool toRows, clipsAtZero, hasUnitFlag, isModelled;
    Type castTo; // Other for none
};
void CopyToFractals(Type type, Local to, Global from, const ToFractals& shape, Site site);
void LoadFractals(Type type, Local to, CopyEnd from, const FractalRun& run, Site site);
void MultiplyFractals(const FractalProduct& call, Site site);
void StoreFractals(Global to, Local from, const FromFractals& call, Site site);
} // namespace opgen
