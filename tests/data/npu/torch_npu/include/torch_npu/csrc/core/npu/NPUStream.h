#pragma once
#include "acl/acl.h"

namespace c10_npu {
struct NPUStream {
    aclrtStream stream(bool) const { return nullptr; }
};
inline NPUStream getCurrentNPUStream() { return {}; }
} // namespace c10_npu
