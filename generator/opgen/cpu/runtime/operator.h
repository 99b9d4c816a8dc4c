// One operator on the model: what opgen asks for, and the steps from InferShape to the kernel.
#pragma once
#include "../include/host/cann_host.h"
#include "memories/regions.h"
#include "report.h"
#include "soc.h"

namespace opgen {
struct KernelBuild {
    std::string path;
    std::vector<int> dtypes, formats; // of each input and then each output of the definition
    std::vector<uint64_t> keys;
};

// A pointer argument of a <<<...>>> launch that opgen fills, or reads back.
struct Substitution {
    size_t argument;
    uint64_t bytes;
    bool isInput;
};

struct Settings {
    std::string type;
    int seconds = 10;
    std::vector<KernelBuild> kernels;
    std::vector<Substitution> substitutions;
};
extern Settings settings;

// settings.cpp
std::string ReadText(std::istream& in);
std::string BesideRequest(const std::string& name); // the path of a file that goes to or comes from opgen
// Reads the part of a request that every run has, sets the limits, and loads the host library.
void LoadSettings(std::istream& in);
// For a program with its own main, which finds the request through OPGEN_REQUEST.
void StartProgram();

// device.cpp
bool OnDevice(const void* memory, size_t bytes);
void NoteHostWrite(void* memory, size_t bytes);
void NoteHostRead(const void* memory, size_t bytes); // what the host reads, a kernel must have written

// describe.cpp
void Describe();

// operator.cpp
const ops::OpDef& DefinitionOf(const std::string& type);
gert::Tensor MakeTensor(int dtype, int format, const std::vector<int64_t>& sizes, uint8_t* data = nullptr);
std::vector<int64_t> SizesOf(const gert::Shape& shape);
void AddPort(Call& call, bool isInput, const std::vector<gert::Tensor>& tensors);
void AppendAttr(Call& call, const ops::OpAttrDef& value);
bool InferShapes(Call& call);
bool InferDataTypes(Call& call);
// As in aclnn, a call whose outputs are all empty is neither tiled nor launched, unless the OpDef asks for that.
bool IsSkipped(const Call& call);
bool Tile(Call& call);
const KernelBuild* KernelFor(const Call& call);

// arguments.cpp
uint64_t WorkspaceBytes(const Call& call);
uint64_t UserWorkspaceBytes(const Call& call);
void AllocateOutputs(Call& call); // an in-place one gets its input's memory
bool RunKernel(Call& call, const KernelBuild& kernel, uint8_t* workspace);

template <typename T>
std::vector<T> ReadList(std::istream& in)
{
    size_t count = 0;
    in >> count;
    std::vector<T> items(count);
    for (T& item : items) in >> item;
    return items;
}
} // namespace opgen
