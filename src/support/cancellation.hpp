#pragma once

#include <string_view>

#include "support/text.hpp"
#include "whittle/error.hpp"
#include "whittle/workers.hpp"

namespace whittle {

inline void throw_if_cancelled(const Cancellation& cancellation, std::string_view source_name) {
  if (!cancellation.is_cancelled()) return;
  throw Error(ErrorKind::cancelled, concat("the compile of '", source_name, "' was cancelled"));
}

}  // namespace whittle
