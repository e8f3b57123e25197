#pragma once

#include <exception>
#include <string>
#include <vector>

#include "whittle/error.hpp"

namespace whittle {

/// Holds an exception as data, so that it can cross from one process to another.
struct Failure {
  ErrorKind kind = ErrorKind::environment;
  std::string message{};
  std::string call{};
  int status = 0;
  std::string log{};  ///< This is set for a CompileError.
  std::vector<std::string> hints{};

  static Failure from(const std::exception_ptr& thrown);
  [[noreturn]] void raise() const;

  friend void fields(auto& archive, Failure& f) { archive(f.kind, f.message, f.call, f.status, f.log, f.hints); }
};

}  // namespace whittle
