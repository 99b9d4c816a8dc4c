// Shapes, tensors and attributes as infer and tiling functions see them.
#pragma once

namespace opgen {
// How the host code looks at shapes shows whether it is written for one rank.
void NoteAxisRead(size_t axis, size_t rank);
void NoteRankRead();
void NoteSizeRead();
} // namespace opgen

namespace gert {
class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;
    Shape() {}
    Shape(const std::initializer_list<int64_t>& sizes)
    {
        for (int64_t size : sizes) AppendDim(size);
    }
    size_t GetDimNum() const { return opgen::NoteRankRead(), rank_; }
    void SetDimNum(size_t rank) { rank_ = rank, isUnset_ = false; }
    int64_t GetDim(size_t axis) const
    {
        return opgen::NoteAxisRead(axis, rank_), axis < kMaxDimNum ? dims_[axis] : INT64_MIN;
    }
    void SetDim(size_t axis, int64_t size)
    {
        if (axis < kMaxDimNum) {
            dims_[axis] = size;
            isUnset_ = false;
            rank_ = rank_ < axis ? axis : rank_; // not axis + 1: CANN's does the same
        }
    }
    Shape& AppendDim(int64_t size)
    {
        if (rank_ < kMaxDimNum) dims_[rank_++] = size;
        isUnset_ = false;
        return *this;
    }
    const int64_t& operator[](size_t axis) const { return opgen::NoteAxisRead(axis, rank_), dims_[axis]; }
    int64_t& operator[](size_t axis) { return dims_[axis]; }
    bool operator==(const Shape& other) const
    {
        return rank_ == other.rank_ && std::equal(dims_, dims_ + rank_, other.dims_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }
    bool IsScalar() const { return rank_ == 0; }
    void SetScalar() { SetDimNum(0); }
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        opgen::NoteSizeRead();
        for (size_t axis = 0; axis < rank_; axis++) {
            if (__builtin_mul_overflow(size, dims_[axis], &size)) return INT64_MIN;
        }
        return size;
    }

    bool isUnset_ = false; // for the model: InferShape has not touched it

private:
    size_t rank_ = 0;
    int64_t dims_[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() {}
    StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
        : origin_(origin), storage_(storage)
    {
    }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
    ge::Format format;
};

struct CompileTimeTensorDesc {
    ge::DataType GetDataType() const { return dtype; }
    StorageFormat GetFormat() const { return {format}; }
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
    ge::DataType dtype = ge::DT_UNDEFINED;
    ge::Format format = ge::FORMAT_ND;
};

struct Tensor : CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return shape.GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return GetShapeSize() * ge::GetSizeByDataType(dtype); }
    // The host can read only the inputs that the operator declares value-dependent.
    const void* GetAddr() const { return onHost ? data : nullptr; }
    template <typename T>
    const T* GetData() const
    {
        return static_cast<const T*>(GetAddr());
    }
    StorageShape shape;
    uint8_t* data = nullptr;
    bool onHost = false;
};

struct AnchorInstanceInfo {
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
    size_t start, count;
};

struct ContinuousVector {
    size_t GetSize() const { return size; }
    const void* GetData() const { return items; }
    size_t size;
    const void* items;
};
template <typename T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(items); }
};

class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values_.size(); }
    template <typename T>
    const T* GetAttrPointer(size_t index) const
    {
        return index < values_.size() ? static_cast<const T*>(values_[index]) : nullptr;
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const
    {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }

    // For the model: the next attribute's bytes. A list also gives its number of items.
    void Append(const std::string& bytes, int64_t items = -1)
    {
        bytes_.push_back(bytes + std::string(16, '\0'));
        lists_.push_back({static_cast<size_t>(items), bytes_.back().data()});
        values_.push_back(items < 0 ? lists_.back().items : &lists_.back());
    }

private:
    std::deque<std::string> bytes_;
    std::deque<ContinuousVector> lists_;
    std::vector<const void*> values_;
};
} // namespace gert

namespace ge {
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& length)
    {
        length = static_cast<uint32_t>(std::max(GetSizeByDataType(type), 0));
        return length > 0;
    }
    static std::string DataTypeToSerialString(DataType type) { return "DataType " + std::to_string(type); }
    static std::string FormatToSerialString(Format format) { return "Format " + std::to_string(format); }
};
} // namespace ge
