// Enough of GE to run an ONNX plugin's parser. It prints each attribute that is set.
#pragma once
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace ge {
constexpr int GRAPH_SUCCESS = 0;
struct AscendString {
    AscendString(const char* given = "") : text(given) {}
    const char* GetString() const { return text.c_str(); }
    std::string text;
};
inline std::ostream& operator<<(std::ostream& out, const AscendString& value) { return out << value.text; }

struct Operator {
    int GetAttr(const char*, AscendString& value) const { return value.text = json, json.empty(); }
    template <typename T>
    void SetAttr(const char* name, const T& value) { std::cout << name << "=" << value << "\n"; }
    template <typename T>
    void SetAttr(const char* name, const std::vector<T>& values)
    {
        std::cout << name << "=";
        for (T value : values) std::cout << value << ",";
        std::cout << "\n";
    }
    std::string json;
};
} // namespace ge

namespace domi {
enum Status { SUCCESS, FAILED };
constexpr int ONNX = 0;
struct Registration {
    Registration& FrameworkType(int) { return *this; }
    Registration& OriginOpType(const std::vector<ge::AscendString>&) { return *this; }
    Status ParseParamsByOperatorFn(Status (*parse)(const ge::Operator&, ge::Operator&))
    {
        ge::Operator node, op;
        node.json.assign(std::istreambuf_iterator<char>(std::cin), {});
        return parse(node, op);
    }
};
extern const Status parsed;
} // namespace domi
#define REGISTER_CUSTOM_OP(name) const Status parsed = Registration()

int main() { return domi::parsed; }
