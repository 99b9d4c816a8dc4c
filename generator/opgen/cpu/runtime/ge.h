// What ge.cpp shares with offline.cpp.
#pragma once
#include "../include/api/ge.h"

namespace ge {
// Without `launches`, the outputs have only their shapes and dtypes. A failure is printed.
bool Evaluate(const Graph& graph, const std::vector<Tensor>& inputs, std::vector<Tensor>& outputs, bool launches);
} // namespace ge
