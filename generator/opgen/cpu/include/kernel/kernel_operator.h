// The Ascend C kernel API on a CPU. These headers only describe each call; the runtime checks and performs it.
#pragma once
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <utility>

#ifdef OPGEN_CHECK_QUALIFIERS
// clang's CUDA mode knows device functions from host ones. The model's own are both.
#define __gm__ __attribute__((address_space(1)))
#define __aicore__ __attribute__((device))
#pragma clang force_cuda_host_device begin
#else
#define __gm__
#define __aicore__
#endif

// The compilers of ascend910 and ascend310p have no bfloat16_t, so a kernel may declare its own.
#if defined(OPGEN_OWN_BFLOAT16) && __CCE_AICORE__ <= 200
#define bfloat16_t OpgenBfloat16
#endif

#include "../model/abi.h"
#include "../model/library_tilings.h"
#include "parts/numbers.h"
#include "parts/basics.h"
#include "parts/positions.h"
#include "parts/tensor.h"
#include "parts/pipe.h"
#include "parts/sync.h"
#include "parts/copy.h"
#include "parts/vector.h"
#include "parts/reduce.h"
#include "parts/rearrange.h"
#include "parts/library.h"
#include "parts/rows.h"
#include "parts/sort.h"
#include "parts/entry.h"
#ifdef OPGEN_CUBE
#include "../model/cube_abi.h"
#include "parts/cube.h"
#endif
#undef bfloat16_t

#ifdef OPGEN_CHECK_QUALIFIERS
#pragma clang force_cuda_host_device end
#endif
