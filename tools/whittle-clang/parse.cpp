#include "parse.hpp"

#include <clang/Frontend/ASTUnit.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Tooling/Tooling.h>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::clang_tool {
namespace {

std::vector<std::string> flags_for(Language language, const toolkit::Installation& installation) {
  std::vector<std::string> flags{"-resource-dir=" WHITTLE_CLANG_RESOURCES, "-std=c++17", "-w"};
  for (const std::string& folder : installation.include_dirs) flags.push_back("-isystem" + folder);
  if (language == Language::plain) {
    flags.emplace_back("-xc++");
    return flags;
  }
  // Clang's own search knows only NVIDIA's layout, not pip's or conda's, so it is told all that it would work out.
  flags.insert(flags.end(), {"-xcuda", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx88", "-Xclang",
                             "-target-sdk-version=12.0", "-Xclang", "-fcuda-allow-variadic-functions",
                             language == Language::host_side ? "--cuda-host-only" : "--cuda-device-only"});
  if (language != Language::bare_device) flags.emplace_back("--include=__clang_cuda_runtime_wrapper.h");
  return flags;
}

}  // namespace

struct Ast::Diagnostics {
  std::string text;
  llvm::raw_string_ostream stream{text};
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer{stream, options};
};

Ast::Ast(std::string_view text, const std::string& name, Language language, const toolkit::Installation& installation,
         const std::vector<std::string>& flags)
    : diagnostics_(std::make_unique<Diagnostics>()) {
  std::vector<std::string> all = flags_for(language, installation);
  all.insert(all.end(), flags.begin(), flags.end());
  unit_ = clang::tooling::buildASTFromCodeWithArgs(
      text, all, name, "clang++", std::make_shared<clang::PCHContainerOperations>(),
      clang::tooling::getClangStripDependencyFileAdjuster(), {}, &diagnostics_->printer);
  if (!unit_)
    throw Error(ErrorKind::usage, concat("Clang refuses the flags for '", name, "':\n", trim(diagnostics_->text)));
}

Ast::~Ast() = default;

clang::ASTContext& Ast::context() const { return unit_->getASTContext(); }

bool Ast::has_errors() const { return diagnostics_->printer.getNumErrors() != 0; }

void Ast::require_no_errors(std::vector<std::string> hints) const {
  if (has_errors()) throw CompileError(diagnostics_->text, std::move(hints), {}, 0);
}

}  // namespace whittle::clang_tool
