// What a host asks of the Matmul tiling classes. C++11.
#pragma once
#include "library_tilings.h"

namespace opgen {
// Each array of three is M, N and K. A value of -1 leaves the choice open.
struct CubeWish {
    struct Matrix {
        bool inGm = true, isNz = false, transposed = false;
        int32_t type = 0; // as in ge::DataType
    };
    struct Sizes {
        int32_t at[3];
        Sizes(int32_t m = -1, int32_t n = -1, int32_t k = -1) : at{m, n, k} {}
        int32_t operator[](int axis) const { return at[axis]; }
    };
    Matrix matrices[4]; // A, B, C and the bias
    Sizes whole, part, base, mostBase, leastBase, share, mostShare, leastShare, shareStep;
    bool divides = false, splitsDepth = false, isNorm = false;
    int32_t cores = -1, order = -1, kb = -1;
    int32_t l1 = -1, l0c = -1, ub = -1;
    TCubeTiling given; // the bias and the batches
};
// One of the tilings that the documents allow. False if there is none.
bool ChooseCubeTiling(const CubeWish& wish, TCubeTiling& tiling);
} // namespace opgen
