// Several of CANN's headers put these names of the standard library in the global namespace.
#pragma once
#include "cann_host.h"

using std::map;
using std::string;
using std::vector;
