#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

#include <map>
#include <set>

#include "headers/preprocessor.hpp"
#include "helpers.hpp"
#include "whittle-clang/parse.hpp"

namespace whittle::testing {
namespace {

using Overloads = std::map<std::string, std::set<std::string>>;

std::string signature_of(const clang::ValueDecl& declaration) {
  std::string signature = declaration.getType().getCanonicalType().getAsString();
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (function == nullptr) return signature;
  for (const clang::ParmVarDecl* parameter : function->getMostRecentDecl()->parameters()) {
    if (parameter->hasDefaultArg() && parameter->getDefaultArg()->isEvaluatable(function->getASTContext()))
      signature += concat(" default ",
                          parameter->getDefaultArg()->EvaluateKnownConstInt(function->getASTContext()).getZExtValue());
  }
  return signature + (function->isExternC() ? " in C" : "");
}

void collect(const clang::DeclContext& scope, Overloads& overloads) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (declaration->isImplicit()) continue;
    if (llvm::isa<clang::LinkageSpecDecl, clang::CXXRecordDecl>(declaration))
      collect(*llvm::cast<clang::DeclContext>(declaration), overloads);
    if (const auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(declaration))
      declaration = pattern->getTemplatedDecl();
    if (const auto* value = llvm::dyn_cast<clang::ValueDecl>(declaration))
      overloads[value->getQualifiedNameAsString()].insert(signature_of(*value));
  }
}

/// What Clang finds in NVRTC's own preprocessing of a source.
Overloads declared_by(const std::string& source, std::vector<std::string> options) {
  const toolkit::Installation installation = toolkit::find_installation({});
  options.emplace_back("-arch=sm_90");
  const std::string text = headers::preprocess(toolkit::Nvrtc::load(installation), {source, "k.cu", options}).text;
  // NVRTC knows this one without a declaration.
  const clang_tool::Ast ast("struct uint3 { unsigned x, y, z; };\n" + text, "k.cu", clang_tool::Language::bare_device,
                            installation, {"-ferror-limit=0", "-fno-builtin"});
  Overloads overloads;
  collect(*ast.context().getTranslationUnitDecl(), overloads);
  return overloads;
}

/// The names of `header` whose signatures are not exactly the toolkit's.
std::vector<std::string> differences(const std::string& header, size_t& compared) {
  Overloads toolkits = declared_by("\n", {});
  std::vector<std::string> found;
  const Overloads ours = declared_by(header, {std::string(headers::kSkipBuiltinHeader)});
  for (const auto& [name, signatures] : ours) {
    if (signatures != toolkits[name])
      found.push_back(concat(name, ": ", join(signatures, " | "), " against ", join(toolkits[name], " | ")));
  }
  compared = ours.size();
  return found;
}

TEST(Intrinsics, EachOverloadSetEqualsTheToolkits) {
  size_t compared = 0;
  EXPECT_EQ(join(differences(minimal_header(), compared), "\n"), "");
  EXPECT_GE(compared, 20);
}

TEST(Intrinsics, AMissingOverloadOrAnotherDefaultWouldBeNoticed) {
  std::string header = minimal_header();
  header.erase(header.find("WHITTLE_SHUFFLES(double)"), std::string_view("WHITTLE_SHUFFLES(double)").size());
  header.replace(header.find("~0u"), 3, "1u");
  size_t compared = 0;
  EXPECT_EQ(differences(header, compared).size(), 5);
}

}  // namespace
}  // namespace whittle::testing
