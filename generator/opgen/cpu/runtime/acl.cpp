// acl's device, stream and memory. Launches wait in the stream until it is synchronised, as they may on a device.
#include "acl.h"
#include "../include/model/direct.h"
#include "operator.h"

namespace opgen {
std::vector<std::function<bool()>> stream;
static Site pendingLaunch; // the first <<<...>>> in it
static std::string recentError;
bool deviceSet = false;

int Error(int status, const std::string& why)
{
    std::fprintf(stderr, "%s\n", (recentError = why).c_str());
    return status;
}

void LaunchLater(std::function<void()> kernel, uint32_t blocks, Site site, std::vector<Passed> passed)
{
    StartProgram();
    if (!deviceSet) return Report("no-device", site);
    pendingLaunch = pendingLaunch.line == 0 ? site : pendingLaunch;
    stream.push_back([=] { return LaunchNow(kernel, blocks, site, passed); });
}

// On a device these calls do not wait for a launch. The model reports that, and then waits, so that the run can go on.
static void RequireIdle(const char* api)
{
    if (pendingLaunch.line != 0) {
        Report("launch-not-awaited", pendingLaunch, {api});
        aclrtSynchronizeStream(nullptr);
    }
}

static aclError CopyNow(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind kind)
{
    if (bytes > capacity ||
        (bytes > 0 && ((kind & 1 && !OnDevice(to, bytes)) || (kind & 2 && !OnDevice(from, bytes))))) {
        return Error(ACL_ERROR_INVALID_PARAM, "aclrtMemcpy goes past its memory, or has the wrong direction");
    }
    NoteHostRead(from, bytes);
    NoteHostWrite(to, bytes);
    return std::memmove(to, from, bytes), ACL_SUCCESS;
}
} // namespace opgen

using namespace opgen;

aclError aclInit(const char*) { return StartProgram(), ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
aclError aclrtSetDevice(int32_t) { return StartProgram(), deviceSet = true, ACL_SUCCESS; }
aclError aclrtResetDevice(int32_t) { return RequireIdle("aclrtResetDevice"), deviceSet = false, ACL_SUCCESS; }
aclError aclrtCreateStream(aclrtStream* created)
{
    return *created = &stream, deviceSet ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
aclError aclrtDestroyStream(aclrtStream) { return RequireIdle("aclrtDestroyStream"), ACL_SUCCESS; }
aclError aclrtCreateContext(aclrtContext* created, int32_t device)
{
    return *created = &stream, aclrtSetDevice(device);
}
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtSynchronizeDevice() { return aclrtSynchronizeStream(nullptr); }
const char* aclGetRecentErrMsg() { return recentError.c_str(); }
const char* aclrtGetSocName() { return StartProgram(), soc.chip.c_str(); }
float aclFloat16ToFloat(aclFloat16 value) { return HalfToFloat(value); }
aclFloat16 aclFloatToFloat16(float value) { return FloatToHalf(value); }

aclError aclrtSynchronizeStream(aclrtStream)
{
    bool ran = true;
    pendingLaunch = {};
    for (const auto& task : std::exchange(stream, {})) {
        ran = ran && task();
    }
    phase = "host";
    return ran ? ACL_SUCCESS : Error(ACLNN_ERR_RUNTIME_ERROR, "the kernel did not finish");
}

aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy)
{
    if (bytes == 0 || !deviceSet)
        return Error(ACL_ERROR_INVALID_PARAM, "aclrtMalloc needs a device and a size above 0");
    *memory = AllocateDevice(bytes);
    return ACL_SUCCESS;
}

aclError aclrtFree(void* memory)
{
    return RequireIdle("aclrtFree"), FreeDevice(memory) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
aclError aclrtMallocHost(void** memory, size_t bytes) { return *memory = std::malloc(bytes), ACL_SUCCESS; }
aclError aclrtFreeHost(void* memory) { return std::free(memory), ACL_SUCCESS; }

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind kind)
{
    if (kind == ACL_MEMCPY_DEVICE_TO_HOST) RequireIdle("aclrtMemcpy");
    return CopyNow(to, capacity, from, bytes, kind);
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes, aclrtMemcpyKind kind, aclrtStream)
{
    stream.push_back([=] { return CopyNow(to, capacity, from, bytes, kind) == ACL_SUCCESS; });
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* memory, size_t capacity, int32_t value, size_t bytes)
{
    NoteHostWrite(memory, bytes);
    return memset_s(memory, capacity, value, bytes) == EOK ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
