// The two built-in operators that feed a graph.
#pragma once
#include "ge.h"

namespace ge {
// clang-format off
REG_OP(Data).INPUT(x, ).OUTPUT(y, ).ATTR(index, Int, 0).OP_END_FACTORY_REG(Data)
REG_OP(Const).OUTPUT(y, ).ATTR(value, Tensor, ).OP_END_FACTORY_REG(Const)
// clang-format on
} // namespace ge
