#include "program_scan.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace whittle::clang_tool {
namespace {

class Scanner final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Scanner(const clang::SourceManager& sources) : sources_(sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  ProgramScan result;

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    if (!function->doesThisDeclarationHaveABody() || sources_.isInSystemHeader(function->getLocation())) return true;
    const bool is_only_on_device = function->hasAttr<clang::CUDADeviceAttr>() && !function->isInlined() &&
                                   !function->isTemplated() && !function->isTemplateInstantiation();
    if (is_only_on_device || function->hasAttr<clang::CUDAGlobalAttr>()) note_device_header(*function);
    if (!function->hasAttr<clang::CUDAGlobalAttr>()) {
      note_host_body(*function);
    } else if (function->getPrimaryTemplate() == nullptr) {
      result.kernels.push_back(function);
    } else if (function->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDefinition) {
      note_launch(function);
    }
    return true;
  }

  bool VisitVarDecl(clang::VarDecl* variable) override {
    const auto is_written = [](const clang::Attr* attribute) {
      return !attribute->isImplicit() && llvm::isa<clang::CUDADeviceAttr, clang::CUDAConstantAttr>(attribute);
    };
    if (variable->isFileVarDecl() && std::ranges::any_of(variable->attrs(), is_written)) note_device_header(*variable);
    return true;
  }

  bool VisitCUDAKernelCallExpr(clang::CUDAKernelCallExpr* launch) override {
    note_launch(launch->getDirectCallee());
    return true;
  }

 private:
  void note_device_header(const clang::Decl& declaration) {
    for (clang::SourceLocation at = sources_.getExpansionLoc(declaration.getLocation());
         at.isValid() && !sources_.isInSystemHeader(at); at = sources_.getIncludeLoc(sources_.getFileID(at))) {
      if (!sources_.getFilename(at).empty())
        result.device_headers.insert(std::filesystem::absolute(sources_.getFilename(at).str()).lexically_normal());
    }
  }

  void note_launch(const clang::FunctionDecl* kernel) {
    const bool is_instantiation = kernel != nullptr && kernel->getPrimaryTemplate() != nullptr;
    if (!is_instantiation || sources_.isInSystemHeader(kernel->getLocation())) return;
    if (std::ranges::count(result.launched, kernel->getCanonicalDecl()) == 0)
      result.launched.push_back(kernel->getCanonicalDecl());
  }

  /// A constexpr function serves the device too, and a deduced return type needs its body.
  void note_host_body(const clang::FunctionDecl& function) {
    const bool serves_device = function.hasAttr<clang::CUDADeviceAttr>() || function.isConstexpr();
    const bool belongs_to_other_code =
        function.isTemplateInstantiation() || function.getParentFunctionOrMethod() != nullptr;
    const bool has_deduced_type = function.getDeclaredReturnType()->getContainedDeducedType() != nullptr;
    if (serves_device || belongs_to_other_code || has_deduced_type) return;
    const auto* body = llvm::dyn_cast_if_present<clang::CompoundStmt>(function.getBody());
    if (body == nullptr || function.isDefaulted()) return;
    const bool comes_from_macro = !body->getLBracLoc().isFileID() || !body->getRBracLoc().isFileID();
    if (comes_from_macro) return;
    const clang::FullSourceLoc open(body->getLBracLoc(), sources_);
    const clang::FullSourceLoc close(body->getRBracLoc(), sources_);
    if (open.getFileID() != close.getFileID()) return;
    const auto column_of = [](const clang::FullSourceLoc& place) {
      const bool follows_mark = place.getLineNumber() == 1 && place.getBufferData().starts_with(kByteOrderMark);
      return place.getColumnNumber() - static_cast<unsigned>(follows_mark ? kByteOrderMark.size() : 0);
    };
    result.host_bodies.push_back({sources_.getFilename(open).str(), open.getLineNumber(), column_of(open) + 1,
                                  close.getLineNumber(), column_of(close)});
  }

  const clang::SourceManager& sources_;
};

}  // namespace

ProgramScan scan_program(clang::ASTContext& context) {
  const clang::SourceManager& sources = context.getSourceManager();
  Scanner scanner(sources);
  scanner.TraverseAST(context);
  for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file) {
    // Build tools would drop a ".." without following the link before it.
    scanner.result.files.push_back(std::filesystem::weakly_canonical(file->first.getName().str()));
  }
  return std::move(scanner.result);
}

}  // namespace whittle::clang_tool
