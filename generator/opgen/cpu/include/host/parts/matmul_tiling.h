// The Matmul tiling classes. They only collect what is asked; runtime/cube/tiling.cpp chooses. C++11.
#pragma once
#include "../../model/cube_wish.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(TCubeTiling)
#define OPGEN_FIELD(name) TILING_DATA_FIELD_DEF(int32_t, name)
OPGEN_CUBE_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
END_TILING_DATA_DEF
} // namespace optiling

namespace matmul_tiling {
// clang-format off
enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33, DT_MAX = 40
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, TSCM, MAX
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size, l0CSize, ubSize, l0ASize, l0BSize;
};

class MatmulApiTilingBase {
public:
    MatmulApiTilingBase() {}
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC&) {}
    explicit MatmulApiTilingBase(const PlatformInfo& info) { SetBufferSpace(info.l1Size, info.l0CSize, info.ubSize); }

    int32_t SetAType(TPosition at, CubeFormat format, DataType type, bool turned = false)
    {
        return Set(0, at, format, type, turned);
    }
    int32_t SetBType(TPosition at, CubeFormat format, DataType type, bool turned = false)
    {
        return Set(1, at, format, type, turned);
    }
    int32_t SetCType(TPosition at, CubeFormat format, DataType type) { return Set(2, at, format, type, false); }
    int32_t SetBiasType(TPosition at, CubeFormat format, DataType type) { return Set(3, at, format, type, false); }
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return wish.part = {m, n, k}, 0; }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
    {
        return wish.whole = {m, n, ka}, wish.kb = kb, 0;
    }
    int32_t EnableBias(bool has = false) { return wish.given.isBias = has, 0; }
    int32_t SetBias(bool has = false) { return EnableBias(has); }
    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1)
    {
        const auto fits = [](int32_t size) { return size == -1 || (size > 0 && size % 16 == 0); };
        return fits(m) && fits(n) ? (wish.base = {m, n, k}, 0) : -1;
    }
    int32_t SetSplitRange(int32_t m = -1, int32_t n = -1, int32_t k = -1, int32_t leastM = -1, int32_t leastN = -1,
                          int32_t leastK = -1)
    {
        return wish.mostBase = {m, n, k}, wish.leastBase = {leastM, leastN, leastK}, 0;
    }
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t = -1)
    {
        return wish.l1 = l1, wish.l0c = l0c, wish.ub = ub, 0;
    }
    int32_t SetTraverse(MatrixTraverse order) { return wish.order = static_cast<int32_t>(order) - 1, 0; }
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    void SetMatmulConfigParams(int32_t kind = 1, bool = false, ScheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse order = MatrixTraverse::NOSET, bool = false)
    {
        wish.isNorm = kind == 0;
        wish.order = order == MatrixTraverse::NOSET ? wish.order : static_cast<int32_t>(order) - 1;
    }

#define OPGEN_LAYOUT(X, S, D)                                                     \
    int32_t Set##X##Layout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) \
    {                                                                             \
        TCubeTiling& t = wish.given;                                              \
        t.X##LayoutInfoB = b, t.X##LayoutInfo##S = s, t.X##LayoutInfoN = n;       \
        return t.X##LayoutInfoG = g, t.X##LayoutInfo##D = d, 0;                   \
    }
    OPGEN_LAYOUT(A, S, D)
    OPGEN_LAYOUT(B, S, D)
    OPGEN_LAYOUT(C, S1, S2)
#undef OPGEN_LAYOUT
    int32_t SetBatchNum(int32_t count) { return wish.given.BatchNum = count, 0; }
    int32_t SetBatchInfoForNormal(int32_t left, int32_t right, int32_t m, int32_t n, int32_t k)
    {
        SetALayout(left, m, 1, 1, k);
        SetBLayout(right, n, 1, 1, k);
        SetCLayout(std::max(left, right), m, 1, 1, n);
        return SetBatchNum(std::max(left, right));
    }

    int64_t GetTiling(TCubeTiling& tiling) { return opgen::ChooseCubeTiling(wish, chosen) ? (tiling = chosen, 0) : -1; }
    int64_t GetTiling(optiling::TCubeTiling& tiling)
    {
        if (!opgen::ChooseCubeTiling(wish, chosen)) {
            return -1;
        }
#define OPGEN_FIELD(name) tiling.set_##name(chosen.name);
        OPGEN_CUBE_FIELDS(OPGEN_FIELD)
#undef OPGEN_FIELD
        return 0;
    }
    int32_t GetBaseM() const { return chosen.baseM; }
    int32_t GetBaseN() const { return chosen.baseN; }
    int32_t GetBaseK() const { return chosen.baseK; }

protected:
    opgen::CubeWish wish;
    TCubeTiling chosen;

private:
    int32_t Set(int role, TPosition at, CubeFormat format, DataType type, bool turned)
    {
        opgen::CubeWish::Matrix& matrix = wish.matrices[role];
        matrix.inGm = at == TPosition::GM;
        matrix.isNz = format == CubeFormat::NZ;
        matrix.type = static_cast<int32_t>(type == DataType::DT_BFLOAT16 ? DataType::DT_BF16 : type);
        return matrix.transposed = turned, 0;
    }
};

struct MatmulApiTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};
struct BatchMatmulTiling : MatmulApiTilingBase {
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
    int32_t SetDim(int32_t cores) { return wish.cores = cores, 0; }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) { return wish.share = {m, n, k}, 0; }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return wish.shareStep = {m, n, k}, 0; }
    int32_t SetSingleRange(int32_t m = -1, int32_t n = -1, int32_t k = -1, int32_t leastM = -1, int32_t leastN = -1,
                           int32_t leastK = -1)
    {
        return wish.mostShare = {m, n, k}, wish.leastShare = {leastM, leastN, leastK}, 0;
    }
    void EnableMultiCoreSplitK(bool splits) { wish.splitsDepth = splits; }
    void SetSplitK(bool splits) { wish.splitsDepth = splits; }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k)
    {
        return m = chosen.singleCoreM, n = chosen.singleCoreN, k = chosen.singleCoreK, 0;
    }
    int32_t GetCoreNum(int32_t& cores, int32_t& down, int32_t& across)
    {
        down = (chosen.M + chosen.singleCoreM - 1) / std::max(chosen.singleCoreM, 1);
        across = (chosen.N + chosen.singleCoreN - 1) / std::max(chosen.singleCoreN, 1);
        return cores = chosen.usedCoreNum, 0;
    }

private:
    bool divides = wish.divides = true;
};
} // namespace matmul_tiling
