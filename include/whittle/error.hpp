#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "whittle/diagnostic.hpp"

namespace whittle {

/// Says whose fault a failure is.
enum class ErrorKind {
  compile,      ///< The source does not compile or link.
  usage,        ///< An argument is wrong, or an input cannot be read.
  environment,  ///< The machine lacks a toolkit, a driver or a GPU.
  driver,       ///< A Driver API call failed.
  aborted,      ///< A worker crashed, or the compile passed its deadline or its memory cap.
  cancelled,    ///< The caller gave the compile up.
};

/// Whittle reports every failure with this type.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string call = {}, int status = 0);

  ErrorKind kind() const noexcept { return kind_; }
  /// Returns the name of the NVIDIA function that failed, or empty text if none did.
  const std::string& call() const noexcept { return call_; }
  /// Returns what that function returned: an nvrtcResult, an nvJitLinkResult or a CUresult.
  int status() const noexcept { return status_; }

 private:
  ErrorKind kind_;
  std::string call_;
  int status_;
};

/// The source does not compile. what() is the log followed by the hints.
class CompileError : public Error {
 public:
  CompileError(std::string log, std::vector<std::string> hints, std::string call, int status);

  const std::string& log() const noexcept { return log_; }
  std::vector<Diagnostic> diagnostics() const { return parse_diagnostics(log_); }
  /// The hints say what to try next.
  const std::vector<std::string>& hints() const noexcept { return hints_; }

 private:
  std::string log_;
  std::vector<std::string> hints_;
};

}  // namespace whittle
