#include <cstdlib>

#include "exercise.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (whittle::fuzz::exercise({reinterpret_cast<const char*>(data), size}) == whittle::fuzz::Outcome::lost_tokens)
    std::abort();
  return 0;
}
