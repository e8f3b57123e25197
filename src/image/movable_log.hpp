#pragma once

#include <optional>
#include <string>
#include <vector>

#include "slice/emit/fingerprint.hpp"

namespace whittle::image {

/// Holds NVRTC's log of a slice, with each file and line replaced by the tokens that stood there. It can be printed for
/// any slice that has the same tokens.
class MovableLog {
 public:
  /// Returns nothing if the log may name a position in a form that is not known.
  static std::optional<MovableLog> from(std::string_view log, std::string_view written_slice);

  /// Returns nothing if a line that the log names has been split or joined, or has moved to another file by itself.
  std::optional<std::string> print_for(std::string_view written_slice) const;

  friend void fields(auto& archive, MovableLog& log) { archive(log.positions_, log.rest_); }

  enum class Spelling : uint8_t {
    heading,       ///< k.cu(12)
    line_of_file,  ///< at line 12 of k.cu
    line_alone,    ///< at line 12, in the file of the heading
  };

  struct Position {
    std::string text_before;
    Spelling spelling = Spelling::heading;
    std::string file;
    std::vector<uint32_t> tokens;

    friend void fields(auto& archive, Position& p) { archive(p.text_before, p.spelling, p.file, p.tokens); }
  };

 private:
  std::vector<Position> positions_;
  std::string rest_;
};

}  // namespace whittle::image
