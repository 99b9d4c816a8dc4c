// CANN's host API on a CPU. C++11. Like the real headers, it lets much of the standard library through.
#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "../model/ge_types.h"
#include "parts/shape.h"
#include "parts/context.h"
#include "parts/op_def.h"
#include "parts/tiling_data.h"
#include "parts/platform.h"
#include "parts/library_tiling.h"
#include "parts/sort_tiling.h"
#include "parts/maths_tiling.h"
#include "parts/matmul_tiling.h"
