// Which cores a launch starts. The device knows before it starts; the model learns it from the first block that runs.
#pragma once
#include "../include/model/abi.h"

namespace opgen {
struct Restart {}; // thrown when the type shows that other cores are needed

void ForgetKernelType();
KernelType TypeOfKernel();
Site TypeShownAt();
int VectorCores(); // in each block
int CubeCores();
// A cube call does nothing on a vector core. False there.
bool RunsCubeCalls(Site site);
} // namespace opgen
