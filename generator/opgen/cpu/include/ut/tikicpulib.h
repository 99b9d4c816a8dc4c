// The vendor's CPU-debug calls that a kernel's unit test makes, on the model.
#pragma once
#include <unistd.h>
#include <cstring>
#include "../kernel/kernel_operator.h"
#include "../model/direct.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {
inline void* GmAlloc(size_t bytes) { return opgen::AllocateDevice(bytes); }
inline void GmFree(void* memory) { opgen::FreeDevice(memory); }
inline void SetKernelMode(KernelMode) {}
} // namespace AscendC

#define ICPU_SET_TILING_KEY(key) opgen::SetTilingKey(key)
#define ICPU_RUN_KF(kernel, blocks, ...) opgen::LaunchNow([&] { kernel(__VA_ARGS__); }, blocks, OPGEN_HERE)
