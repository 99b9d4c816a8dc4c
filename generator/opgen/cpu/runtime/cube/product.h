// The state of a Matmul object.
#pragma once
#include <optional>
#include "../../include/model/cube_abi.h"
#include "matrices.h"

namespace opgen {
struct Product {
    ProductKind kind;
    TCubeTiling tiling;
    std::optional<CopyEnd> at[ROLES];
    bool transposed[2] = {}, isFresh = false, lostBias = false, usesHf32 = false;
    bool hasLocalWorkspace = false;
    std::optional<Global> workspace;
    int64_t m, n, k;            // this core's share
    int64_t rows, cols, ka, kb; // of the whole matrices
    int64_t resultPitch = 0;

    // For Iterate: the blocks of the share in their order, by their first row and column.
    std::vector<std::pair<int64_t, int64_t>> blocks;
    size_t done = 0;
    bool addsBias = false, isStored = false;
    Sums sums;
};

// product_rules.cpp
void CheckKind(const Product& product, Site site);
void CheckAgainstHost(const Product& product, Site site);
void CheckStart(const Product& product, Site site);
void CheckOutput(const Product& product, const Output& output, int64_t cols, Site site);

// product_moves.cpp. Offsets and pitches count elements.
struct Window {
    int64_t offset, pitch;
};
void AddProduct(Product& product, int64_t row, int64_t col, Sums& sums, const Window (&from)[ROLES], bool withBias,
                Site site);
void StoreSums(const Product& product, const Sums& sums, const Output& output, Window to, bool isFirst, Site site);
} // namespace opgen
