#include "program_scan.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace whittle::ahead {
namespace {

class Scanner final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Scanner(const clang::SourceManager& sources) : sources_(sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  ProgramScan result;

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    if (!function->doesThisDeclarationHaveABody() || sources_.isInSystemHeader(function->getLocation())) return true;
    if (!function->hasAttr<clang::CUDAGlobalAttr>()) {
      note_host_body(*function);
    } else if (function->getPrimaryTemplate() == nullptr) {
      result.kernels.push_back(function);
    } else if (function->getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDefinition) {
      note_launch(function);
    }
    return true;
  }

  bool VisitCUDAKernelCallExpr(clang::CUDAKernelCallExpr* launch) override {
    note_launch(launch->getDirectCallee());
    return true;
  }

 private:
  void note_launch(const clang::FunctionDecl* kernel) {
    if (kernel == nullptr || kernel->getPrimaryTemplate() == nullptr ||
        sources_.isInSystemHeader(kernel->getLocation()))
      return;
    if (std::ranges::count(result.launched, kernel->getCanonicalDecl()) == 0)
      result.launched.push_back(kernel->getCanonicalDecl());
  }

  /// A constexpr function serves the device too, and a deduced return type needs its body.
  void note_host_body(const clang::FunctionDecl& function) {
    if (function.hasAttr<clang::CUDADeviceAttr>() || function.isConstexpr() || function.isTemplateInstantiation() ||
        function.getParentFunctionOrMethod() != nullptr ||
        function.getDeclaredReturnType()->getContainedDeducedType() != nullptr) {
      return;
    }
    const auto* body = llvm::dyn_cast_if_present<clang::CompoundStmt>(function.getBody());
    if (body == nullptr || function.isDefaulted() || !body->getLBracLoc().isFileID() || !body->getRBracLoc().isFileID())
      return;
    const clang::FullSourceLoc open(body->getLBracLoc(), sources_);
    const clang::FullSourceLoc close(body->getRBracLoc(), sources_);
    if (open.getFileID() != close.getFileID()) return;
    result.host_bodies.push_back({sources_.getFilename(open).str(), open.getLineNumber(), open.getColumnNumber() + 1,
                                  close.getLineNumber(), close.getColumnNumber()});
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

}  // namespace whittle::ahead
