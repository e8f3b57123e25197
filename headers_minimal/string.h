#pragma once

#include "whittle/stddef.h"

namespace std {
using ::memcpy;
using ::memset;
}  // namespace std
