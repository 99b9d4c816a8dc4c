// Enums, constants, type traits and small helpers.
#pragma once

#define __global__
#define __ubuf__
#define __host__
#define __vector__ __aicore__
// cpu/cube.py declares the kernel's type for those that have cube cores.
#define __cube__ __aicore__
#define __mix__(cubeCores, vectorCores) __aicore__
#define __kfc_workspace__
#define __schedmode__(mode)
#define __inline__ inline
#define __forceinline__ inline
#define GM_ADDR __gm__ uint8_t*
#ifndef likely
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#endif

// To find the cause of a failure, opgen builds a kernel again with wide parameters, and so sees what would wrap.
namespace opgen {
#ifdef OPGEN_WIDE
using U8 = uint32_t;
using U16 = uint32_t;
#define OPGEN_FITS(bits, name, value) opgen::RequireWidth(name, bits, value, site)
#else
using U8 = uint8_t;
using U16 = uint16_t;
#define OPGEN_FITS(bits, name, value)
#endif
} // namespace opgen

#ifndef OPGEN_BESIDE_HOST // whose enums have the same names
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_COMPLEX64 16
#define DT_COMPLEX128 17
#define DT_BF16 27
#define DT_INT4 29
#define DT_COMPLEX32 33
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_Z 4
#define FORMAT_FRACTAL_NZ 29
#endif

namespace AscendC {
using ::bfloat16_t;
using ::half;

enum class RoundMode : uint8_t { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode { READ = 1, WRITE, RW };

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t DEFAULT_C0_SIZE = 32, BLOCK_CUBE = 16;
constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr uint8_t DEFAULT_BLK_STRIDE = 1, DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t MAX_REPEAT_TIMES = 255;
constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

template <typename A, typename B>
using IsSameType = std::is_same<A, B>;
template <bool test, typename A, typename B>
using Conditional = std::conditional<test, A, B>;
template <typename T, typename... Options>
constexpr bool SupportType()
{
    return (std::is_same_v<T, Options> || ...);
}

namespace Std {
using std::conditional;
using std::conditional_t;
using std::enable_if;
using std::enable_if_t;
using std::is_floating_point;
using std::is_integral;
using std::is_same;
using std::is_same_v;
template <typename T>
constexpr T min(T a, T b)
{
    return b < a ? b : a;
}
template <typename T>
constexpr T max(T a, T b)
{
    return a < b ? b : a;
}
} // namespace Std

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b == 0 ? 0 : (a + b - 1) / b; }
constexpr int16_t GetDataBlockSizeInBytes() { return 32; }

inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t ToBfloat16(const float& value) { return value; }
inline float Cast(const bfloat16_t& value) { return value; }
inline bfloat16_t Cast(const float& value) { return value; }
template <typename From, typename To>
To GetScalarBitcodeValue(From value)
{
    return opgen::BitCast<To>(value);
}

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value)
{
    if constexpr (std::is_integral_v<To>) {
        return static_cast<To>(mode == RoundMode::CAST_FLOOR ? __builtin_floorf(value) :
                               mode == RoundMode::CAST_CEIL  ? __builtin_ceilf(value) :
                               mode == RoundMode::CAST_ROUND ? __builtin_roundf(value) :
                                                               __builtin_rintf(value));
    } else {
        return static_cast<To>(value);
    }
}
template <typename From, typename To, RoundMode mode>
To Cast(From value)
{
    return ScalarCast<From, To, mode>(value);
}
} // namespace AscendC

// 310b, 310p and 910 have no separate vector core, and there both tests are false.
#if (__NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510) && defined(OPGEN_CUBE)
// The toolkit builds such a kernel for each kind of core, and the model once for both.
namespace opgen {
inline int32_t KindOfCore(OPGEN_SITE)
{
    InferKernelType(KernelType::MIXED_2, site);
    return OnCubeCore() ? AscendC::AIC : AscendC::AIV;
}
} // namespace opgen
#define g_coreType opgen::KindOfCore()
#define OPGEN_BY_CORE
#else
#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
constexpr int32_t g_coreType = AscendC::AIV;
#else
constexpr int32_t g_coreType = AscendC::MIX;
#endif
#define OPGEN_BY_CORE constexpr
#endif
#define ASCEND_IS_AIV OPGEN_BY_CORE(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC OPGEN_BY_CORE(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV OPGEN_BY_CORE(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC OPGEN_BY_CORE(g_coreType != AscendC::AIC)
