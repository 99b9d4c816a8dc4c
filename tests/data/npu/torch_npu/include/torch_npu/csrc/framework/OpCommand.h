#pragma once
#include <functional>
#include <string>

namespace at_npu::native {
struct OpCommand {
    // Like the real one, this only queues the call. It is made when a tensor is next copied.
    __attribute__((visibility("default"))) static void RunOpApi(const std::string& name, std::function<int()> call);
};
} // namespace at_npu::native
