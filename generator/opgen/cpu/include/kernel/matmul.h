// The Matmul class. It is a header of its own because ASCENDC_CUBE_ONLY may be defined after kernel_operator.h.
#pragma once
#include "kernel_operator.h"

#ifdef OPGEN_CHECK_QUALIFIERS
#pragma clang force_cuda_host_device begin
#endif
#include "../model/cube_abi.h"
#include "parts/matmul_types.h"
#include "parts/matmul_object.h"
#ifdef OPGEN_CHECK_QUALIFIERS
#pragma clang force_cuda_host_device end
#endif

namespace matmul = AscendC;
