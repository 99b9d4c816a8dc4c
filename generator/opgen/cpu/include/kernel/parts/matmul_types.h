// The template arguments of a Matmul object.
#pragma once

using CubeFormat = opgen::MatrixFormat;
using LayoutMode = opgen::BatchLayout;
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

namespace opgen {
enum class LaterMatmulField {};

// Kernels fill the first nineteen fields by position, so those have CANN's order. A twentieth value does not compile.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true;

    LaterMatmulField later = {};
    bool enableMixDualMaster = false, isBiasBatch = true, enableKdimReorderLoad = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
};

constexpr MatmulConfig PlainConfig(bool isNorm, bool longRows, bool nBatch, bool dual)
{
    MatmulConfig config{};
    config.doNorm = isNorm, config.doMultiDataLoad = !isNorm;
    config.intrinsicsCheck = longRows, config.isNBatch = nBatch, config.enableMixDualMaster = dual;
    return config;
}

// The Norm or the MDL template, with every size left to the tiling.
constexpr bool IsPlain(const MatmulConfig& c)
{
    const bool hasSizes = c.basicM || c.basicN || c.basicK || c.singleCoreM || c.singleCoreN || c.singleCoreK;
    return c.doNorm != c.doMultiDataLoad && !c.doBasicBlock && !c.doSpecialBasicBlock && !hasSizes &&
           !c.enableMixDualMaster && c.scheduleType == ScheduleType::INNER_PRODUCT;
}
} // namespace opgen
using opgen::MatmulConfig;

constexpr MatmulConfig GetNormalConfig(bool longRows = false, bool nBatch = false, bool = false, BatchMode = {},
                                       bool = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = {}, bool = true, bool dual = false)
{
    MatmulConfig config = opgen::PlainConfig(true, longRows, nBatch, dual);
    config.iterateOrder = order, config.scheduleType = schedule;
    return config;
}
constexpr MatmulConfig GetMDLConfig(bool longRows = false, bool nBatch = false, uint32_t = 0, bool = false,
                                    bool = false, bool = false, bool = false, bool = true, bool = true, bool = false,
                                    bool dual = false, bool = false, bool = false)
{
    return opgen::PlainConfig(false, longRows, nBatch, dual);
}
inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig();

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL };
struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
};

template <MatmulConfigMode mode>
constexpr MatmulConfig GetMMConfig(const MatmulBatchParams& batches = {})
{
    MatmulConfig config = mode == MatmulConfigMode::CONFIG_NORM ? CFG_NORM : CFG_MDL;
    config.isNBatch = batches.isNBatch;
    config.isBiasBatch = batches.isBiasBatch;
    return config;
}

namespace AscendC {
template <TPosition at, CubeFormat form, typename Element, bool mayTranspose = false,
          LayoutMode batches = LayoutMode::NONE, bool isShared = false, TPosition = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = at;
    static constexpr CubeFormat format = form;
    static constexpr LayoutMode layout = batches;
    static constexpr bool isTrans = mayTranspose, ibShare = isShared;
};
} // namespace AscendC

namespace opgen {
template <typename Matrix>
constexpr MatrixKind KindOf()
{
    return {MemoryAt(Matrix::pos), Matrix::format, TypeOf<typename Matrix::T>(), Matrix::isTrans, Matrix::layout};
}
} // namespace opgen
