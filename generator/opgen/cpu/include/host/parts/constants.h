// Reading the values of a value-dependent input, as operators in ops-math and ops-nn do.
#pragma once

namespace opgen {
template <typename T>
bool ReadIntegers(const gert::Tensor& tensor, std::vector<int64_t>& values)
{
    const T* first = tensor.GetData<T>();
    if (first != nullptr) values.assign(first, first + tensor.GetShapeSize());
    return first != nullptr;
}
inline bool ReadWideIntegers(const gert::Tensor* tensor, std::vector<int64_t>& values)
{
    const ge::DataType dtype = DataTypeOf(tensor);
    return (dtype == ge::DT_INT32 && ReadIntegers<int32_t>(*tensor, values)) ||
           (dtype == ge::DT_UINT32 && ReadIntegers<uint32_t>(*tensor, values)) ||
           ((dtype == ge::DT_INT64 || dtype == ge::DT_UINT64) && ReadIntegers<int64_t>(*tensor, values));
}
inline bool ToShape(const std::vector<int64_t>& sizes, gert::Shape& shape)
{
    shape.SetScalar();
    for (int64_t size : sizes) shape.AppendDim(size);
    return true;
}
} // namespace opgen

namespace Ops {
namespace Base {
template <typename T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape)
{
    std::vector<int64_t> sizes;
    return opgen::ReadIntegers<T>(*tensor, sizes) && opgen::ToShape(sizes, shape);
}
template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape)
{
    std::vector<int64_t> sizes;
    return opgen::ReadWideIntegers(context->GetInputTensor(input), sizes) && opgen::ToShape(sizes, shape);
}
template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t input, T& value)
{
    std::vector<int64_t> values;
    if (!opgen::ReadWideIntegers(context->GetInputTensor(input), values) || values.empty()) return false;
    value = static_cast<T>(values[0]);
    return true;
}
} // namespace Base
} // namespace Ops
