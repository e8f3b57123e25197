#pragma once

#include <fcntl.h>

#include <cstdint>

#include "support/archive.hpp"
#include "support/file.hpp"
#include "support/text.hpp"

// The processes under `whittle exec --stats` report to it by appending to the file that a variable names.

namespace whittle::drop_in {

inline constexpr const char* kStatisticsVariable = "WHITTLE_STATS_FILE";
/// `whittle exec --lenient` sets this to 1.
inline constexpr const char* kLenientVariable = "WHITTLE_LENIENT";

enum class Outcome : uint32_t { compiled, hit, fallback, passed_on, rejected };

struct Record {
  Outcome outcome;
  uint32_t microseconds;
};

inline void record(Outcome outcome, double seconds) noexcept {
  try {
    if (const auto file = File::try_open(std::string(environment(kStatisticsVariable)), O_WRONLY | O_APPEND)) {
      file->write(encode(Record{outcome, static_cast<uint32_t>(std::min(seconds, 4000.0) * 1e6)}));
    }
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a full disk must not fail the user's compile
  }
}

}  // namespace whittle::drop_in
