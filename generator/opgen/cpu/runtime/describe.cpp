// What the host library declared when it was loaded, as JSON.
#include "operator.h"

namespace opgen {
namespace {
std::string Json(const std::vector<std::pair<const char*, std::string>>& members)
{
    std::string text = JsonList(members, [](const auto& member) { return Quote(member.first) + ":" + member.second; });
    return "{" + text.substr(1, text.size() - 2) + "}";
}

const auto Number = [](int64_t value) { return std::to_string(value); };

std::string Param(const ops::OpParamDef& p)
{
    return Json({{"name", Quote(p.name)},
                 {"option", Number(p.option)},
                 {"dtypes", JsonList(p.dtypes, Number)},
                 {"formats", JsonList(p.formats, Number)},
                 {"unknown_shape_formats", Number(p.unknownShapeFormats)},
                 {"dtype_set", Number(p.dtypeSet)},
                 {"format_set", Number(p.formatSet)},
                 {"follows", Quote(p.follows)},
                 {"follow_type", Number(static_cast<int>(p.followType))},
                 {"value_depend", Number(p.valueDepend)},
                 {"scalar", Number(p.scalar)},
                 {"shape_from_kernel", Number(p.shapeFromKernel)}});
}

std::string Attr(const ops::OpAttrDef& a)
{
    const auto exact = [](float value) {
        char text[32];
        std::snprintf(text, sizeof(text), "\"%.9g\"", value);
        return std::string(text);
    };
    return Json({{"name", Quote(a.name)},
                 {"type", Quote(a.type)},
                 {"required", Number(a.required)},
                 {"has_default", Number(a.hasDefault)},
                 {"text", Quote(a.text)},
                 {"ints", JsonList(a.ints, Number)},
                 {"floats", JsonList(a.floats, exact)}});
}

std::string Config(const ops::OpAICoreConfig& config)
{
    const auto pair = [](const auto& extra) { return "[" + Quote(extra.first) + "," + Quote(extra.second) + "]"; };
    return Json({{"soc", Quote(config.name)},
                 {"inputs", JsonList(config.inputs, Param)},
                 {"outputs", JsonList(config.outputs, Param)},
                 {"extras", JsonList(config.extras, pair)}});
}

std::string Struct(const optiling::TilingDef& data)
{
    const auto field = [&](const optiling::TilingDef::Field& f) {
        return Json({{"type", Quote(f.type)},
                     {"name", Quote(f.name)},
                     {"length", Number(f.length)},
                     {"nested", f.nested ? Struct(data.Nested(f)) : "null"}});
    };
    return Json({{"name", Quote(data.className_)}, {"fields", JsonList(data.fields_, field)}});
}
} // namespace

void Describe()
{
    for (const Definition& entry : Definitions()) {
        const ops::OpDef& def = entry.def;
        const Functions& functions = FunctionsOf(def.core_.type);
        Emit(Json({{"op", Quote(def.core_.type)},
                   {"file", Quote(entry.file)},
                   {"line", Number(entry.line)},
                   {"inputs", JsonList(def.inputs_, Param)},
                   {"outputs", JsonList(def.outputs_, Param)},
                   {"attrs", JsonList(def.attrs_, Attr)},
                   {"configs", JsonList(def.core_.configs, Config)},
                   {"has_tiling", Number(functions.tiling != nullptr)},
                   {"has_infer_shape", Number(functions.inferShape != nullptr)},
                   {"host_inputs", JsonList(functions.hostInputs, Number)}}));
    }
    for (const auto& [name, data] : TilingClasses()) {
        Emit(Json({{"tiling_of", Quote(name)}, {"struct", Struct(*data)}}));
    }
}
} // namespace opgen
