// Just enough of a PrivateUse1 device for tensors to live in the model's memory.
#include <ATen/EmptyTensor.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>
#include "acl/acl.h"
#include "torch_npu/csrc/framework/OpCommand.h"

namespace {
std::vector<std::function<int()>> queued;

struct Allocator : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override
    {
        void* memory = nullptr;
        aclrtSetDevice(0);
        TORCH_CHECK(bytes == 0 || aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
        return {memory, memory, [](void*) {}, c10::Device(c10::kPrivateUse1, 0)};
    }
    void copy_data(void*, const void*, size_t) const override {}
} allocator;

at::Tensor Empty(at::IntArrayRef sizes, std::optional<at::ScalarType> dtype, std::optional<at::Layout>, std::optional<at::Device>,
                 std::optional<bool>, std::optional<at::MemoryFormat>)
{
    return at::detail::empty_generic(sizes, &allocator, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1), dtype.value_or(at::kFloat), {});
}

at::Tensor EmptyStrided(at::IntArrayRef sizes, at::IntArrayRef strides, std::optional<at::ScalarType> dtype, std::optional<at::Layout>,
                        std::optional<at::Device>, std::optional<bool>)
{
    return at::detail::empty_strided_generic(sizes, strides, &allocator, c10::DispatchKeySet(c10::DispatchKey::PrivateUse1), dtype.value_or(at::kFloat));
}

at::Tensor Copy(const at::Tensor& from, const at::Tensor& to, bool)
{
    for (const auto& call : std::exchange(queued, {})) {
        TORCH_CHECK(call() == 0 && aclrtSynchronizeStream(nullptr) == 0, aclGetRecentErrMsg());
    }
    const auto onHost = [](const at::Tensor& t) { return at::from_blob(t.data_ptr(), t.sizes(), t.strides(), t.scalar_type()); };
    onHost(to).copy_(onHost(from));
    return to;
}
} // namespace

void at_npu::native::OpCommand::RunOpApi(const std::string&, std::function<int()> call) { queued.push_back(call); }

C10_REGISTER_GUARD_IMPL(PrivateUse1, c10::impl::NoOpDeviceGuardImpl<c10::DeviceType::PrivateUse1>);

TORCH_LIBRARY_IMPL(aten, PrivateUse1, m)
{
    m.impl("empty.memory_format", &Empty);
    m.impl("empty_strided", &EmptyStrided);
    m.impl("_copy_from", &Copy);
}
