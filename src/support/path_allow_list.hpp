#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle {

/// The only folders that an untrusted request may see. To it, every other path does not exist.
class PathAllowList {
 public:
  /// The folders are absolute. Links inside them are trusted.
  explicit PathAllowList(const std::vector<std::string>& folders);

  /// Tells whether the path is in one of the folders, or on the way down to one. The answer depends on nothing outside
  /// them.
  bool admits(std::string_view path) const;

 private:
  bool holds(std::string_view path) const;

  std::vector<std::string> folders_;  ///< Each folder is here as given and with its links resolved, with a final slash.
};

}  // namespace whittle
