// The arithmetic that kernels in ops-math and ops-nn take from their common library.
#pragma once
#include "kernel_operator.h"

namespace Ops {
namespace Base {
template <typename T>
__aicore__ inline T FloorDiv(T x, T y)
{
    return x / y;
}
template <typename T>
__aicore__ inline T CeilDiv(T x, T y)
{
    return static_cast<T>((static_cast<uint64_t>(x) + y - 1) / y);
}
template <typename T>
__aicore__ inline T FloorAlign(T x, T y)
{
    return x - x % y;
}
template <typename T>
__aicore__ inline T CeilAlign(T x, T y)
{
    return CeilDiv(x, y) * y;
}
__aicore__ constexpr uint32_t GetUbBlockSize() { return 32; }
__aicore__ constexpr uint32_t GetVRegSize() { return 256; }
} // namespace Base
} // namespace Ops
