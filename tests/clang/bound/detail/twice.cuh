#pragma once
#include "../span.h"

__device__ inline int twice(int value) { return __mul24(value, 2); }
inline int host_secret() { return 987654; }
