// What a kernel's entry function uses: block indices, tiling data and keys, workspace, and debugging.
#pragma once

namespace AscendC {
inline int64_t GetBlockIdx() { return opgen::BlockIndex(); }
inline int64_t GetBlockNum() { return opgen::BlockCount(); }
inline int64_t GetSubBlockIdx() { return opgen::SubBlockIndex(); }
inline int64_t GetSubBlockNum() { return opgen::SubBlockCount(); }
inline int64_t GetTaskRation() { return opgen::SubBlockCount(); }
inline void InitSocState() {}
inline void SetSysWorkspace(GM_ADDR) {}
inline void SetSysWorkspaceForce(GM_ADDR) {}
inline GM_ADDR GetUserWorkspace(GM_ADDR given)
{
    uint8_t* user = opgen::UserWorkspace(reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(given)));
    return reinterpret_cast<GM_ADDR>(reinterpret_cast<uintptr_t>(user));
}
inline GM_ADDR GetSysWorkSpacePtr() { return reinterpret_cast<GM_ADDR>(4096); } // only the library reads it
inline void Trap(OPGEN_SITE) { opgen::AssertFailed("Trap()", site); }

template <typename T>
auto Printable(const T& value)
{
    if constexpr (std::is_class_v<T>)
        return static_cast<double>(static_cast<float>(value));
    else
        return value;
}
template <typename... Values>
void printf(const char* format, const Values&... values)
{
    opgen::Print(format, Printable(values)...);
}
template <typename... Values>
void PRINTF(const char* format, const Values&... values)
{
    opgen::Print(format, Printable(values)...);
}
template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count, const ShapeInfo& = {})
{
    using T = typename Tensor::PrimType;
    uint64_t bytes = uint64_t{count} * sizeof(T);
    const T* values = reinterpret_cast<const T*>(opgen::Peek(tensor.place, bytes));
    opgen::Print("DumpTensor %u, block %d:", label, static_cast<int>(GetBlockIdx()));
    for (uint32_t i = 0; i < bytes / sizeof(T); i++) {
        if constexpr (std::is_integral_v<T>)
            opgen::Print(" %lld", static_cast<long long>(values[i]));
        else
            opgen::Print(" %g", static_cast<double>(static_cast<float>(values[i])));
    }
    opgen::Print("\n");
}
} // namespace AscendC

using AscendC::GetSysWorkSpacePtr;

// The compiler's own spellings. They count whole AI Cores.
inline int64_t get_block_idx() { return opgen::AiCoreIndex(); }
inline int64_t get_block_num() { return opgen::BlockCount(); }
#ifdef OPGEN_CHECK_QUALIFIERS
extern __attribute__((device)) const int64_t block_idx, block_num;
#else
static const int64_t& block_idx = opgen::AiCoreIndex();
static const int64_t& block_num = opgen::BlockCount();
#endif

#define OPGEN_HERE opgen::Site(__FILE__, __LINE__)
// A device build drops these. They still state what the author relies on, so the model tells when one is false.
#ifdef OPGEN_NO_ASSERTS
#define ASSERT(...)
#else
#define ASSERT(condition) ((condition) ? void() : opgen::AssertFailed(#condition, OPGEN_HERE))
#endif
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ascendc_assert(condition, ...) ASSERT(condition)
#ifndef assert
#define assert(condition, ...) ASSERT(condition)
#endif
#define KERNEL_LOG(...)
#define ENABLE_PRINTF()

enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
};
namespace opgen {
inline void Declare(KernelMetaType type, bool forKey, uint64_t key, Site site)
{
    using K = KernelType;
    const K types[] = {K::VECTOR_ONLY, K::CUBE_ONLY, K::VECTOR,   K::CUBE,
                       K::MIXED_1,     K::MIXED_2,   K::UNSTATED, K::UNSTATED};
#ifdef OPGEN_CUBE
    DeclareKernelType(types[type], forKey ? &key : nullptr, true, site);
#else
    DeclareKernelType(types[type], forKey ? &key : nullptr, false, site);
#endif
}
} // namespace opgen
#define KERNEL_TASK_TYPE_DEFAULT(type) opgen::Declare(type, false, 0, OPGEN_HERE)
#define KERNEL_TASK_TYPE(key, type) opgen::Declare(type, true, key, OPGEN_HERE)

// The build declares OpgenTilingData for macro tiling. A registered struct hides it.
#define REGISTER_TILING_DEFAULT(Type) using OpgenTilingData [[maybe_unused]] = Type
#define REGISTER_TILING_FOR_TILINGKEY(expression, Type)
#define REGISTER_NONE_TILING
#define GET_TILING_DATA_WITH_STRUCT(Type, name, from)                                                           \
    Type name;                                                                                                  \
    opgen::ReadTiling(&name, reinterpret_cast<const uint8_t*>(reinterpret_cast<uintptr_t>(from)), sizeof(Type), \
                      OPGEN_HERE);
#define GET_TILING_DATA(name, from) GET_TILING_DATA_WITH_STRUCT(OpgenTilingData, name, from)
#define GET_TILING_DATA_MEMBER(Type, member, name, from) \
    GET_TILING_DATA_WITH_STRUCT(Type, name##Whole, from) auto name = name##Whole.member;
#define __tiling_data_ptr__ __gm__
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, from) \
    GET_TILING_DATA_WITH_STRUCT(Type, name##Whole, from)  \
    __gm__ Type* name = reinterpret_cast<__gm__ Type*>(reinterpret_cast<uintptr_t>(&name##Whole));
#define COPY_TILING_WITH_STRUCT(Type, from, name)                                  \
    Type name##Copy = *reinterpret_cast<Type*>(reinterpret_cast<uintptr_t>(from)); \
    Type* name = &name##Copy;

#define TILING_KEY_VAR opgen::TilingKey()
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
