#pragma once

#include <optional>
#include <string>
#include <vector>

#include "slice/emit/writer.hpp"
#include "support/digest.hpp"

// Two slices with the same tokens compile to the same code, wherever those tokens stand, unless the code holds
// positions. So a token's number in the slice names it in both, and its file and line may differ.

namespace whittle::slice {

/// Hashes the tokens and pragmas of preprocessed text, and neither its layout nor its #line directives.
void add_tokens(Hasher& hasher, std::string_view text);
/// Also leaves out the numbers of the wires, which change whenever a declaration is added to a header. It does
/// note which tokens are in the main file, since only there does NVRTC warn of a static declaration that is unused.
void add_tokens(Hasher& hasher, const MappedSlice& written, const std::string& main_file);

struct FileLine {
  std::string_view file;
  uint32_t line = 0;

  bool operator==(const FileLine&) const = default;
};

/// Tells which tokens of a written slice stand on each line of each file.
class LineTable {
 public:
  explicit LineTable(std::string_view written);

  const std::vector<std::string>& files() const { return files_; }
  /// Returns the numbers of the tokens, in ascending order.
  std::vector<uint32_t> tokens_on(FileLine where) const;
  /// Returns the line that holds these tokens and no others. The result points into this object.
  std::optional<FileLine> line_of(const std::vector<uint32_t>& tokens) const;

 private:
  std::vector<std::string> files_;
  std::vector<Location> locations_;  ///< This is indexed by a token's number.
};

}  // namespace whittle::slice
