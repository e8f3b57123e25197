#include "bound_arguments.hpp"

#include <algorithm>

#include "slice/syntax/lexer.hpp"
#include "struct_argument.hpp"
#include "support/text.hpp"
#include "whittle/module.hpp"

namespace whittle::cli {
namespace {

std::string run_struct_writer(const Context& context, const Image& writer, size_t size) {
  const DeviceMemory memory(context, size);
  Stream(context, {.tracking = Tracking::off}).launch(context.load(writer).kernel(kStructWriter), {}, memory);
  return bytes_of(memory);
}

}  // namespace

bool points_to_const(std::string_view type) {
  bool is_const = false;
  bool pointee_is_const = false;
  int depth = 0;
  for (const slice::Lexeme& word : slice::lex(type)) {
    if (word.text == "<") ++depth;
    if (word.text == ">") --depth;
    if (depth == 0 && word.text == "const") is_const = true;
    if (depth == 0 && word.text == "*") pointee_is_const = std::exchange(is_const, false);
  }
  return pointee_is_const;
}

bool BoundArgument::is_output() const { return buffer && !points_to_const(parameter.type); }

BoundArguments::BoundArguments(const Compiler& compiler, const Request& request, const Kernel& kernel,
                               const std::vector<std::string>& texts, uint64_t seed)
    : signature_(kernel.signature()) {
  const std::vector<Parameter> parameters = kernel.parameters().value_or(std::vector<Parameter>());
  if (texts.size() != parameters.size())
    throw Error(ErrorKind::usage, concat(signature_, " takes ", parameters.size(), " arguments, not ", texts.size()));
  std::mt19937_64 random(seed);
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    BoundArgument& bound = arguments_.emplace_back(parameter.name.empty() ? concat(i + 1) : parameter.name, parameter);
    HostArgument host;
    std::optional<Image> struct_writer;
    try {
      host = read_argument(texts[i], parameter, random);
      if (!host.members.empty())
        struct_writer = compile_struct_writer(compiler, request, kernel.name(), i, host.members);
    } catch (const std::runtime_error& error) {
      throw Error(ErrorKind::usage, concat("'", texts[i], "' does not fit the parameter ", bound.label, " of ",
                                           signature_, ": ", error.what()));
    }
    if (host.is_buffer) {
      bound.buffer.emplace(kernel.context(), std::move(host), i);
    } else {
      bound.scalar =
          struct_writer ? run_struct_writer(kernel.context(), *struct_writer, parameter.size) : host.values.bytes;
    }
  }
}

std::vector<Argument> BoundArguments::for_launch() const {
  std::vector<Argument> arguments;
  arguments.reserve(arguments_.size());
  for (const BoundArgument& bound : arguments_) {
    arguments.push_back(bound.buffer ? Argument::of(bound.buffer->memory())
                                     : Argument{bound.scalar.data(), bound.scalar.size()});
  }
  return arguments;
}

void BoundArguments::reset_buffers(const Stream& stream) const {
  for (const BoundArgument& bound : arguments_) {
    if (bound.buffer) bound.buffer->reset(stream);
  }
}

void BoundArguments::require_same_parameters(const Kernel& kernel) const {
  const auto is_same = [](const Parameter& parameter, const BoundArgument& bound) {
    // A struct's name may hold the template arguments that are being tuned.
    const bool is_struct = parameter.kind == ParameterKind::aggregate;
    return parameter.size == bound.parameter.size && (is_struct || parameter.type == bound.parameter.type);
  };
  if (!std::ranges::equal(kernel.parameters().value_or(std::vector<Parameter>()), arguments_, is_same))
    throw Error(ErrorKind::usage,
                concat("it is ", kernel.signature(), ", and the arguments were made for ", signature_));
}

const BoundArgument& BoundArguments::buffer_named(std::string_view flag, std::string_view name) const {
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (arguments_[i].buffer && (name == arguments_[i].label || name == concat(i + 1))) return arguments_[i];
  }
  throw Error(ErrorKind::usage, concat(flag, " names '", name, "', which is no buffer of ", signature_));
}

const BoundArgument& BoundArguments::buffer_in(std::string_view flag, std::string_view value) const {
  if (!after(value, "=").empty()) return buffer_named(flag, before(value, "="));
  throw Error(ErrorKind::usage, concat(flag, " is '", value, "'; write BUFFER=FILE for a buffer of ", signature_));
}

}  // namespace whittle::cli
