// Element types, and conversion to what the model computes in.
#pragma once
#include "../include/model/abi.h"

namespace opgen {
uint32_t SizeOf(Type type);
const char* NameOf(Type type);
bool IsFloat(Type type);
void ToFloats(Type type, const uint8_t* from, float* to, uint32_t count);
void FromFloats(Type type, const float* from, uint8_t* to, uint32_t count); // rounds, and saturates where the SoC does
void ToInts(Type type, const uint8_t* from, int64_t* to, uint32_t count);
void FromInts(Type type, const int64_t* from, uint8_t* to, uint32_t count);
} // namespace opgen
