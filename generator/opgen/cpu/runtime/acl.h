// What acl.cpp shares with aclnn.cpp.
#pragma once
#include <functional>
#include <string>
#include <vector>
#include "../include/api/acl.h"

namespace opgen {
extern std::vector<std::function<bool()>> stream; // each task says whether it finished
extern bool deviceSet;
int Error(int status, const std::string& why);
} // namespace opgen
