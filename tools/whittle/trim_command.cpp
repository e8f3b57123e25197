#include "commands.hpp"
#include "support/text.hpp"
#include "terminal.hpp"
#include "whittle/compiler.hpp"

namespace whittle::cli {
namespace {

std::string explain(const std::vector<std::vector<Cause>>& chains, const std::string& name) {
  constexpr size_t kMostChains = 5;
  if (chains.empty()) return concat("The slice holds no declaration of '", name, "'.\n");
  std::string text;
  for (size_t i = 0; i < std::min(chains.size(), kMostChains); ++i) {
    std::string_view indent;
    for (const Cause& cause : chains[i]) {
      text += concat(indent, cause.name, " (", cause.file, ":", cause.line, ") is kept because ", cause.reason, "\n");
      indent = "  ";
    }
  }
  if (chains.size() > kMostChains)
    text += concat("... and ", chains.size() - kMostChains, " more declarations of that name\n");
  return text;
}

}  // namespace

int run(const TrimCommand& command) {
  const Request request = with_standard_input(command.request);
  require_other_file(request, command.output);
  const Compiler compiler;
  if (!command.why.empty()) print(explain(compiler.why(request, command.why), command.why));
  if (command.why.empty() || !command.output.empty())
    write_result(command.output.empty() ? "-" : command.output, compiler.trim(request));
  return kDone;
}

}  // namespace whittle::cli
