#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle {

enum class Severity { remark, warning, error };

/// One message of the compiler.
struct Diagnostic {
  Severity severity = Severity::error;
  std::string file{};  ///< This is empty for a message without a position, such as one from ptxas.
  int line = 0;        ///< Lines count from 1, and 0 means unknown.
  int column = 0;      ///< Columns count bytes from 1, and 0 means unknown.
  std::string message{};
};

/// Returns the messages in a log of NVRTC, in order.
std::vector<Diagnostic> parse_diagnostics(std::string_view log);

}  // namespace whittle
