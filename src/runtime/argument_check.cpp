#include "runtime/argument_check.hpp"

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

}  // namespace

std::string format_signature(const std::string& kernel, const std::vector<Parameter>& parameters) {
  std::vector<std::string> parts;
  parts.reserve(parameters.size());
  for (const Parameter& parameter : parameters) parts.push_back(describe(parameter));
  return concat(kernel, "(", join(parts, ", "), ")");
}

void check_arguments(const std::string& kernel, const std::vector<Parameter>& parameters,
                     std::span<const Argument> arguments) {
  if (arguments.size() != parameters.size()) {
    throw Error(ErrorKind::usage, concat(format_signature(kernel, parameters), " takes ", parameters.size(),
                                         " arguments, not ", arguments.size()));
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (fits(parameter, arguments[i])) continue;
    throw Error(ErrorKind::usage,
                concat("argument ", i + 1, " of ", format_signature(kernel, parameters), " does not fit: '",
                       describe(parameter), "' needs a ", describe(parameter.kind, parameter.size), ", and got a ",
                       describe(arguments[i].kind, arguments[i].size)));
  }
}

}  // namespace whittle::runtime
