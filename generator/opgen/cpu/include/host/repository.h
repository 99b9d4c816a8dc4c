// The logging, arithmetic and shape utilities that operators in ops-math and ops-nn use.
#pragma once
#include <functional>
#include <numeric>
#include "cann_host.h"
#include "parts/constants.h"
#include "parts/log.h"
#include "parts/tiling_steps.h"

namespace Ops {
namespace Base {
template <typename T>
T CeilDiv(T x, T y)
{
    return y == 0 ? x : x / y + (x % y != 0 && (x < 0) == (y < 0));
}
template <typename T>
T FloorDiv(T x, T y)
{
    return y == 0 ? x : x / y;
}
template <typename T>
T CeilAlign(T x, T y)
{
    return CeilDiv(x, y) * y;
}
template <typename T>
T FloorAlign(T x, T y)
{
    return y == 0 ? 0 : x / y * y;
}

template <typename T>
bool IsFloatEqual(T a, T b)
{
    return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

template <typename Context>
uint32_t GetAivCoreNum(Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}
template <typename Context>
uint32_t GetUbSize(Context* context)
{
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return static_cast<uint32_t>(bytes);
}
template <typename Context>
uint32_t GetUbBlockSize(Context*)
{
    return 32;
}
template <typename Context>
uint32_t GetVRegSize(Context*)
{
    return 256;
}

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape({-2}); }
inline void SetUnknownRank(gert::Shape& shape) { shape = {-2}; }
inline void SetUnknownShape(int64_t rank, gert::Shape& shape)
{
    if (rank >= 0) shape.SetScalar();
    while (rank-- > 0) shape.AppendDim(-1);
}
inline bool IsUnknownShape(const gert::Shape& shape)
{
    return std::count(&shape[0], &shape[0] + shape.GetDimNum(), -1) > 0;
}
inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape)
{
    static const gert::Shape ONE = {1};
    return shape.IsScalar() ? ONE : shape;
}

template <typename Context>
bool IsRegbaseSocVersion(Context* context)
{
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetSocVersion() ==
           platform_ascendc::SocVersion::ASCEND950;
}

inline const std::string& GetOpInfo(const std::string& name) { return name; }
inline const char* GetOpInfo(const char* name) { return name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) { return context->GetNodeType(); }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape)
{
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); axis++) {
        text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
    }
    return "[" + text + "]";
}

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* both)
{
    gert::Shape result;
    for (size_t back = std::max(a->GetDimNum(), b->GetDimNum()); back > 0; back--) {
        const int64_t x = back > a->GetDimNum() ? 1 : (*a)[a->GetDimNum() - back];
        const int64_t y = back > b->GetDimNum() ? 1 : (*b)[b->GetDimNum() - back];
        if (x != y && x != 1 && y != 1) return false;
        result.AppendDim(x == 1 ? y : x);
    }
    *both = result;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* all)
{
    all->SetScalar();
    return std::all_of(shapes.begin(), shapes.end(),
                       [&](const gert::Shape* shape) { return BroadcastShape(all, shape, all); });
}

template <typename T>
ge::graphStatus ReduceDims(const gert::Shape* shape, const T* axes, int32_t count, bool keep, gert::Shape* reduced)
{
    const int64_t rank = shape->GetDimNum();
    gert::Shape result;
    for (int64_t axis = 0; axis < rank; axis++) {
        const bool named = std::count(axes, axes + count, axis) + std::count(axes, axes + count, axis - rank) > 0;
        if (keep || !named) result.AppendDim(named ? 1 : (*shape)[axis]);
    }
    *reduced = result;
    const bool inRange = std::all_of(axes, axes + count, [&](T axis) {
        return axis >= -std::max<int64_t>(rank, 1) && axis < std::max<int64_t>(rank, 1);
    });
    return inRange ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
template <typename T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* reduced)
{
    return ReduceDims(shape, axes, count, true, reduced);
}
template <typename T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const T* axes, int32_t count, gert::Shape* reduced)
{
    return ReduceDims(shape, axes, count, false, reduced);
}

// The second input has the axes, and the first attribute says whether to keep them.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context)
{
    const gert::Tensor* axes = context->GetInputTensor(1);
    const bool* keep = context->GetAttrs()->GetBool(0);
    if (axes == nullptr || keep == nullptr || (axes->GetAddr() == nullptr && axes->GetShapeSize() > 0)) {
        return ge::GRAPH_FAILED;
    }
    const gert::Shape* shape = context->GetInputShape(0);
    return axes->GetDataType() == ge::DT_INT32 ?
               ReduceDims(shape, axes->GetData<int32_t>(), axes->GetShapeSize(), *keep, context->GetOutputShape(0)) :
               ReduceDims(shape, axes->GetData<int64_t>(), axes->GetShapeSize(), *keep, context->GetOutputShape(0));
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context)
{
    for (size_t i = 0; i < context->GetComputeNodeOutputNum(); i++) {
        *context->GetOutputShape(i) = *context->GetInputShape(0);
    }
    return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs)
{
    gert::Shape* shape = context->GetOutputShape(0);
    shape->SetScalar();
    for (size_t i = 0; i < inputs; i++) {
        if (!BroadcastShape(shape, context->GetInputShape(i), shape)) return ge::GRAPH_FAILED;
    }
    return ge::GRAPH_SUCCESS;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context)
{
    return InferShape4Broadcast(context, 2);
}
} // namespace Base

namespace Math {
namespace OpTiling {
using Base::EnsureNotScalar;
using Base::IsRegbaseSocVersion;
} // namespace OpTiling
} // namespace Math
namespace NN {
namespace OpTiling {
using Base::EnsureNotScalar;
using Base::IsRegbaseSocVersion;
} // namespace OpTiling
} // namespace NN
} // namespace Ops
