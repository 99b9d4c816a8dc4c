// What acl.cpp shares with aclnn.cpp.
#pragma once
#include "../include/api/acl.h"
#include "model.h"

namespace opgen {
extern std::vector<std::function<bool()>> stream; // each task says whether it finished
extern bool deviceSet;
int Error(int status, const std::string& why);
} // namespace opgen
