#include "runtime/argument_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/signature.hpp"
#include "support/text.hpp"

namespace whittle::runtime {
namespace {

std::string describe(ParameterKind kind, size_t size) {
  switch (kind) {
    case ParameterKind::pointer:
      return "pointer";
    case ParameterKind::integer:
      return concat(size, "-byte integer");
    case ParameterKind::floating_point:
      return concat(size, "-byte float");
    case ParameterKind::aggregate:
      return concat(size, "-byte struct");
    case ParameterKind::unknown:
      break;
  }
  return concat(size, "-byte value");
}

std::string describe(const Parameter& parameter) {
  return concat(parameter.type.empty() ? describe(parameter.kind, parameter.size) : parameter.type,
                parameter.name.empty() ? "" : " ", parameter.name);
}

bool fits(const Parameter& parameter, const Argument& argument) {
  if (parameter.size != argument.size) return false;
  const bool is_kind_unknown = parameter.kind == ParameterKind::unknown || argument.kind == ParameterKind::unknown;
  if (is_kind_unknown || parameter.kind == argument.kind) return true;
  if (parameter.kind == ParameterKind::pointer) return argument.may_be_address;
  // The host may have no type like __half, and so may pass its bits as an integer.
  return parameter.kind == ParameterKind::aggregate && argument.kind == ParameterKind::integer && argument.size <= 2;
}

/// Returns nothing unless the argument is an integer whose value can be told.
std::optional<long double> integer_value(const Argument& argument) {
  const bool is_readable = argument.data != nullptr && argument.size != 0 && argument.size <= sizeof(uint64_t);
  if (argument.kind != ParameterKind::integer || !is_readable) return std::nullopt;
  uint64_t bits = 0;
  std::memcpy(&bits, argument.data, argument.size);
  const size_t spare = 64 - 8 * argument.size;
  const int64_t as_signed = static_cast<int64_t>(bits << spare) >> spare;
  if (as_signed >= 0 || argument.sign == Argument::Sign::is_signed) return static_cast<long double>(as_signed);
  if (argument.sign == Argument::Sign::is_unsigned) return static_cast<long double>(bits);
  return std::nullopt;
}

bool is_in_range(const Parameter& parameter, long double value) {
  const int bits = 8 * static_cast<int>(parameter.size);
  if (contains(parameter.type, "bool")) return value == 0 || value == 1;
  if (contains(parameter.type, "unsigned")) return value >= 0 && value < std::ldexp(1.0L, bits);
  // Only a type that is spelled in keywords is known to take negative values.
  const bool is_signed =
      image::kind_of_type(parameter.type) == ParameterKind::integer && !contains(parameter.type, "_t");
  return value >= (is_signed ? -std::ldexp(1.0L, bits - 1) : 0) && value < std::ldexp(1.0L, bits - 1);
}

/// Returns the bits to pass for an argument that does not fit as it is, or else throws.
uint64_t resize_integer(const std::string& kernel, const std::vector<Parameter>& parameters, size_t index,
                        const Argument& argument) {
  const Parameter& parameter = parameters[index];
  const auto refuse = [&](const auto&... cause) {
    return Error(ErrorKind::usage, concat("argument ", index + 1, " of ", format_signature(kernel, parameters),
                                          " does not fit: '", describe(parameter), "' ", cause...));
  };
  const std::optional<long double> value = integer_value(argument);
  if (!value || parameter.kind != ParameterKind::integer || parameter.size > sizeof(uint64_t)) {
    throw refuse("needs a ", describe(parameter.kind, parameter.size), ", and got a ",
                 describe(argument.kind, argument.size));
  }
  const auto magnitude = static_cast<uint64_t>(std::abs(*value));
  if (!is_in_range(parameter, *value)) throw refuse("cannot hold ", *value < 0 ? "-" : "", magnitude);
  return *value < 0 ? -magnitude : magnitude;
}

}  // namespace

std::string format_signature(const std::string& kernel, const std::vector<Parameter>& parameters) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const Parameter& parameter : parameters) parts.push_back(describe(parameter));
  return concat(kernel, "(", join(parts, ", "), ")");
}

void ArgumentValues::make_room() {
  overflow_ = std::make_unique<Overflow>(std::vector<void*>(arguments_.size()),
                                         std::vector(arguments_.begin(), arguments_.end()),
                                         std::vector<uint64_t>(arguments_.size()));
  if (arguments_.size() > few_.size()) pointers_ = overflow_->pointers.data();
  arguments_ = overflow_->arguments;
}

void ArgumentValues::check(const std::string& kernel, const std::vector<Parameter>& parameters) {
  if (arguments_.size() != parameters.size()) {
    throw Error(ErrorKind::usage, concat(format_signature(kernel, parameters), " takes ", parameters.size(),
                                         " arguments, not ", arguments_.size()));
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (fits(parameters[i], arguments_[i])) continue;
    if (!overflow_) make_room();
    overflow_->integers[i] = resize_integer(kernel, parameters, i, arguments_[i]);
    overflow_->arguments[i].size = parameters[i].size;
    pointers_[i] = &overflow_->integers[i];
  }
}

}  // namespace whittle::runtime
