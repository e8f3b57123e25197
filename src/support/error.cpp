#include "whittle/error.hpp"

#include <utility>

#include "support/text.hpp"

namespace whittle {
namespace {

std::string with_hints(std::string_view log, const std::vector<std::string>& hints) {
  std::string message(trim(log));
  for (const std::string& hint : hints) message += "\nhint: " + hint;
  return message;
}

}  // namespace

Error::Error(ErrorKind kind, const std::string& message, std::string call, int status)
    : std::runtime_error(message), kind_(kind), call_(std::move(call)), status_(status) {}

CompileError::CompileError(std::string log, std::vector<std::string> hints, std::string call, int status)
    : Error(ErrorKind::compile, with_hints(log, hints), std::move(call), status),
      log_(std::move(log)),
      hints_(std::move(hints)) {}

}  // namespace whittle
