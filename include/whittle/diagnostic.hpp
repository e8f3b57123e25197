#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle {

enum class Severity { remark, warning, error };

/// One message of the compiler.
struct Diagnostic {
  Severity severity = Severity::error;
  std::string file{};  ///< Empty for a message without a place, such as one from ptxas.
  int line = 0;        ///< From 1; 0 where unknown.
  int column = 0;      ///< In bytes, from 1; 0 where unknown.
  std::string message{};
};

/// The messages in a log of NVRTC, in order.
std::vector<Diagnostic> parse_diagnostics(std::string_view log);

}  // namespace whittle
