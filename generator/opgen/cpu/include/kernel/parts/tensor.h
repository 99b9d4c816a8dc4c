// LocalTensor, GlobalTensor and lists of tensors.
#pragma once

namespace opgen {
// An operator() cannot have a default argument, so its index brings the line along.
struct Index {
    uint64_t value;
    Site site;
    template <typename I>
    Index(I at, OPGEN_SITE) : value(at), site(site)
    {
    }
};

template <typename Tensor, typename T>
struct Element {
    Tensor tensor;
    Index index;
    operator T() const { return tensor.GetValue(index.value, index.site); }
    template <typename U, std::enable_if_t<std::is_class_v<T> && std::is_arithmetic_v<U>, int> = 0>
    explicit operator U() const
    {
        return static_cast<U>(static_cast<T>(*this));
    }
    Element& operator=(T value)
    {
        tensor.SetValue(index.value, value, index.site);
        return *this;
    }
    Element& operator=(const Element& other) { return *this = static_cast<T>(other); }
    Element& operator+=(T value) { return *this = static_cast<T>(*this) + value; }
};

// What `a * b` is for two tensors. Assigning it computes the whole destination.
struct Pending {
    const char* api;
    Operand a, b;
    Site site;
};
template <typename Tensor>
struct Placed { // an operator cannot have a default argument either
    Placed(const Tensor& given, OPGEN_SITE) : place(given.place), site(site) {}
    Local place;
    Site site;
};
} // namespace opgen

#define OPGEN_OPERATOR(symbol, api)                                                       \
    opgen::Pending operator symbol(opgen::Placed<LocalTensor> b) const                    \
    {                                                                                     \
        return {api, {place, opgen::TypeOf<T>()}, {b.place, opgen::TypeOf<T>()}, b.site}; \
    }

namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
struct ShapeInfo {
    ShapeInfo() {}
    ShapeInfo(uint8_t, const uint32_t*, DataFormat = DataFormat::ND) {}
};

template <typename T>
class LocalTensor {
public:
    using PrimType = T;
    LocalTensor() {}
    explicit LocalTensor(opgen::Local at) : place(at), size(at.end > at.address ? at.end - at.address : 0) {}
    LocalTensor(TPosition at, uint32_t address, uint32_t count)
        : LocalTensor(
              opgen::Local{address, address + uint64_t{count} * sizeof(T), opgen::RAW_BUFFER, opgen::MemoryOrUb(at)})
    {
    }

    LocalTensor operator[](uint32_t offset) const
    {
        return LocalTensor(
            opgen::Local{place.address + uint64_t{offset} * sizeof(T), place.end, place.buffer, place.memory});
    }
    T GetValue(uint32_t index, OPGEN_SITE) const
    {
        T value;
        opgen::AccessLocal((*this)[index].place, &value, sizeof(T), false, site);
        return value;
    }
    template <typename U>
    void SetValue(uint32_t index, U given, OPGEN_SITE) const
    {
        T value = static_cast<T>(given);
        opgen::AccessLocal((*this)[index].place, &value, sizeof(T), true, site);
    }
    opgen::Element<LocalTensor, T> operator()(opgen::Index index) const { return {*this, index}; }
    OPGEN_OPERATOR(+, "Add")
    OPGEN_OPERATOR(-, "Sub")
    OPGEN_OPERATOR(*, "Mul")
    OPGEN_OPERATOR(/, "Div")
    OPGEN_OPERATOR(&, "And")
    OPGEN_OPERATOR(|, "Or")
    void operator=(const opgen::Pending& value)
    {
        const opgen::Lanes lanes{opgen::Lanes::COUNT, GetSize()};
        opgen::Vector({value.api, lanes, {place, opgen::TypeOf<T>()}, {value.a, value.b}, 2}, value.site);
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const
    {
        return LocalTensor<U>(place);
    }
    uint32_t GetSize() const { return size / sizeof(T); }
    uint32_t GetLength() const { return size; }
    void SetSize(uint32_t count) { size = count * sizeof(T); }
    uint64_t GetPhyAddr(uint32_t offset = 0) const
    {
        return reinterpret_cast<uint64_t>(opgen::ExposeLocal(place)) + offset * sizeof(T);
    }

    opgen::Local place;

private:
    uint64_t size = 0;
};

// For a kernel with no TPipe: one tensor after another, with no rounding.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator {
public:
    uint32_t GetCurAddr() const { return next; }
    template <TPosition at, typename T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        next += count * sizeof(T);
        return LocalTensor<T>(at, next - count * sizeof(T), count);
    }
    template <TPosition at, typename T, uint32_t count>
    LocalTensor<T> Alloc()
    {
        return Alloc<at, T>(count);
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t count)
    {
        using P = TPosition; // in the order of Hardware
        constexpr P POSITIONS[] = {P::GM, P::VECCALC, P::A1, P::A2, P::B2, P::CO1, P::C2, P::MAX};
        return Alloc<POSITIONS[static_cast<int>(memory)], T>(count);
    }
    template <typename T, uint32_t count>
    LocalTensor<T> Alloc()
    {
        return Alloc<T>(count);
    }

private:
    uint32_t next = 0;
};

template <typename T>
class GlobalTensor {
public:
    using PrimType = T;
    void SetGlobalBuffer(__gm__ T* buffer, uint64_t count = 0)
    {
        place.base = place.at = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(buffer));
        size = count;
    }
    GlobalTensor operator[](uint64_t offset) const
    {
        GlobalTensor result = *this;
        result.place.at = reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(place.at) + offset * sizeof(T));
        result.size = size > offset ? size - offset : 0;
        return result;
    }
    T GetValue(uint64_t index, OPGEN_SITE) const
    {
        T value;
        opgen::AccessGlobal((*this)[index].place, &value, sizeof(T), false, site);
        return value;
    }
    void SetValue(uint64_t index, T value, OPGEN_SITE)
    {
        opgen::AccessGlobal((*this)[index].place, &value, sizeof(T), true, site);
    }
    opgen::Element<GlobalTensor, T> operator()(opgen::Index index) const { return {*this, index}; }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const
    {
        GlobalTensor<U> result;
        result.place = place;
        return result;
    }
    uint64_t GetSize() const { return size; }
    __gm__ T* GetPhyAddr(uint64_t offset = 0) const
    {
        return reinterpret_cast<__gm__ T*>(reinterpret_cast<uintptr_t>(place.at) + offset * sizeof(T));
    }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode)
    {
        place.bypassesL2 = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    opgen::Global place;

private:
    uint64_t size = 0;
};

template <typename T>
class TensorDesc {
public:
    void SetShapeAddr(uint64_t* to) { shape = to; }
    uint64_t GetDim() { return rank; }
    uint64_t GetIndex() { return index; }
    uint64_t GetShape(uint32_t axis) { return shape[axis]; }
    __gm__ T* GetDataPtr() { return data; }

    uint64_t rank = 0, index = 0, *shape = nullptr;
    __gm__ T* data = nullptr;
};

// A list is the byte offset of its pointer table, a description of each tensor, and then that table.
class ListTensorDesc {
public:
    ListTensorDesc() {}
    ListTensorDesc(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u, OPGEN_SITE) { Init(list, 0, 0, site); }
    void Init(__gm__ void* list, uint32_t = ~0u, uint32_t = ~0u, OPGEN_SITE)
    {
        opgen::Require("ListTensorDesc", site);
        words.SetGlobalBuffer(static_cast<__gm__ uint64_t*>(list));
    }
    template <typename T>
    __gm__ T* GetDataPtr(uint32_t index, OPGEN_SITE)
    {
        return reinterpret_cast<__gm__ T*>(words.GetValue(words.GetValue(0, site) / 8 + index, site));
    }
    uint32_t GetSize(OPGEN_SITE)
    {
        uint32_t count = 0;
        for (uint64_t at = 1; at < words.GetValue(0, site) / 8; at = Next(at, site)) {
            count++;
        }
        return count;
    }
    template <typename T>
    void GetDesc(TensorDesc<T>& desc, uint32_t index, OPGEN_SITE)
    {
        uint64_t at = 1;
        for (uint32_t i = 0; i < index; i++) {
            at = Next(at, site);
        }
        desc.rank = static_cast<uint32_t>(words.GetValue(at, site));
        desc.index = index;
        for (uint64_t axis = 0; desc.shape != nullptr && axis < desc.rank; axis++) {
            desc.shape[axis] = words.GetValue(at + 1 + axis, site);
        }
        desc.data = GetDataPtr<T>(index, site);
    }

private:
    uint64_t Next(uint64_t at, opgen::Site site) { return at + 1 + static_cast<uint32_t>(words.GetValue(at, site)); }
    GlobalTensor<uint64_t> words;
};
} // namespace AscendC
