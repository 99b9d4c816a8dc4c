// For a real header that the model has nothing of. It may well include the others.
#pragma once
#include "repository.h"
#include "std_names.h"
