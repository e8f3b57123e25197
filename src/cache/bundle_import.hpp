#pragma once

#include <cstdint>
#include <string>

namespace whittle::cache {

struct ImportSummary {
  uint64_t files = 0;
  uint64_t images = 0;
  /// Images of another revision are imported too, for the Whittle that made them. This one compiles them again.
  uint64_t earlier_images = 0;
  uint64_t later_images = 0;

  /// Returns a sentence about the images that will be compiled again, or empty text if there are none.
  std::string revision_notice() const;
};

/// Adds a bundle's entries to a cache folder. Throws a usage Error or std::system_error.
ImportSummary import_bundle(const std::string& bundle, const std::string& folder, uint64_t max_bytes);

}  // namespace whittle::cache
