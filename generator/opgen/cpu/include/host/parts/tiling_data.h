// Macro-style tiling data. The object is not its own wire format: SaveToBuffer packs its fields.
#pragma once

namespace opgen {
void TilingBufferTooShort(size_t needed, size_t capacity);
}

namespace optiling {
class TilingDef {
public:
    struct Field {
        const char *type, *name;
        size_t length; // of an array, or 0
        size_t bytes, inObject, onWire;
        bool nested;
    };
    size_t GetDataSize() const { return (size_ + 7) / 8 * 8; }
    void SaveToBuffer(void* buffer, size_t capacity) const
    {
        if (GetDataSize() > capacity) {
            return opgen::TilingBufferTooShort(GetDataSize(), capacity);
        }
        std::memset(buffer, 0, GetDataSize());
        for (const Field& field : fields_) {
            char* to = static_cast<char*>(buffer) + field.onWire;
            field.nested ? Nested(field).SaveToBuffer(to, field.bytes) :
                           static_cast<void>(std::memcpy(to, Address(field), field.bytes));
        }
    }
    const TilingDef& Nested(const Field& field) const { return *reinterpret_cast<const TilingDef*>(Address(field)); }

    const char* className_ = "";
    std::vector<Field> fields_;

protected:
    bool Declare(const char* type, const char* name, size_t length, size_t bytes, size_t alignment, const void* member,
                 bool nested = false)
    {
        size_ = (size_ + alignment - 1) / alignment * alignment;
        const size_t inObject = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
        fields_.push_back({type, name, length, bytes, inObject, size_, nested});
        size_ += bytes;
        return true;
    }

private:
    const char* Address(const Field& field) const { return reinterpret_cast<const char*>(this) + field.inObject; }
    size_t size_ = 0;
};
} // namespace optiling

namespace opgen {
std::map<std::string, const optiling::TilingDef*>& TilingClasses();
}

#define BEGIN_TILING_DATA_DEF(Name)           \
    class Name : public optiling::TilingDef { \
    public:                                   \
        Name() { className_ = #Name; }
#define TILING_DATA_FIELD_DEF(type, name)                \
public:                                                  \
    void set_##name(type given) { name##Field = given; } \
    type get_##name() const { return name##Field; }      \
                                                         \
private:                                                 \
    type name##Field = 0;                                \
    bool name##Declared = Declare(#type, #name, 0, sizeof(type), sizeof(type), &name##Field);
#define TILING_DATA_FIELD_DEF_ARR(type, length, name)                                       \
public:                                                                                     \
    void set_##name(type* given) { std::memmove(name##Field, given, sizeof(name##Field)); } \
    type* get_##name() { return name##Field; }                                              \
                                                                                            \
private:                                                                                    \
    type name##Field[length] = {};                                                          \
    bool name##Declared = Declare(#type, #name, length, sizeof(name##Field), sizeof(type), name##Field);
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
public:                                          \
    type name;                                   \
                                                 \
private:                                         \
    bool name##Declared = Declare(#type, #name, 0, name.GetDataSize(), 8, &name, true);
// clang-format off
#define END_TILING_DATA_DEF };
// clang-format on
#define REGISTER_TILING_DATA_CLASS(Op, Name) \
    static const bool opgenRegistered##Op##Name = (opgen::TilingClasses()[#Op] = new Name(), true);
