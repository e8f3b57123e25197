#include "usage.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>

#include "parse.hpp"
#include "slice/emit/writer.hpp"
#include "support/text.hpp"

namespace whittle::clang_tool {
namespace {

using llvm::dyn_cast;
using slice::PieceId;

/// Notes which pieces Clang reads as a candidate of some choice, and which of them ever win one.
class ChoiceFinder final : public clang::DynamicRecursiveASTVisitor {
 public:
  ChoiceFinder(const slice::Unit& unit, const slice::MappedSlice& written, const clang::SourceManager& sources)
      : unit_(unit),
        written_(written),
        sources_(sources),
        is_candidate_(unit.pieces.size()),
        is_chosen_(unit.pieces.size()) {
    ShouldVisitTemplateInstantiations = true;
    ShouldVisitImplicitCode = true;
  }

  bool is_unchosen(PieceId id) const { return is_candidate_[id] && !is_chosen_[id]; }

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    if (function->getParentFunctionOrMethod() != nullptr || function->isImplicit()) return true;
    note(*function, slice::Form::function, is_candidate_);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (function->isReferenced() || function->isInvalidDecl() || (method != nullptr && method->isVirtual()))
      choose(function);
    return true;
  }

  bool VisitClassTemplateSpecializationDecl(clang::ClassTemplateSpecializationDecl* type) override {
    visit_specialization<clang::ClassTemplatePartialSpecializationDecl>(*type, slice::Form::type,
                                                                        type->isCompleteDefinitionRequired());
    return true;
  }

  bool VisitVarTemplateSpecializationDecl(clang::VarTemplateSpecializationDecl* variable) override {
    visit_specialization<clang::VarTemplatePartialSpecializationDecl>(*variable, slice::Form::variable,
                                                                      variable->isReferenced());
    return true;
  }

  // A template that is never instantiated must still parse, and no stand-in takes a dropped member's place.
  bool VisitOverloadExpr(clang::OverloadExpr* name) override {
    const auto is_used = [](const clang::NamedDecl* candidate) {
      return candidate->getAsFunction() != nullptr && candidate->getAsFunction()->isReferenced();
    };
    if (name->getNumDecls() == 0 || std::ranges::any_of(name->decls(), is_used)) return true;
    if (const clang::NamedDecl* first = (*name->decls_begin())->getUnderlyingDecl(); first->isCXXClassMember()) {
      needed_by_name_.push_back({name->decls_begin(), name->decls_end()});
    }
    return true;
  }

  bool VisitUsingDecl(clang::UsingDecl* declaration) override {
    if (declaration->isCXXClassMember())
      needed_by_name_.emplace_back(declaration->shadow_begin(), declaration->shadow_end());
    return true;
  }

  /// This runs after the traversal. It keeps one member of each name that must be found.
  void keep_names_declared() {
    for (const auto& overloads : needed_by_name_) {
      const auto is_chosen = [this](const clang::NamedDecl* member) {
        const PieceId id = piece_at(member->getUnderlyingDecl()->getLocation());
        return id == slice::kNoPiece || !is_unchosen(id);
      };
      if (!overloads.empty() && std::ranges::none_of(overloads, is_chosen))
        choose(overloads[0]->getUnderlyingDecl()->getAsFunction());
    }
  }

 private:
  /// Chooses every declaration of the function, and of the templates that it comes from.
  void choose(const clang::FunctionDecl* function) {
    if (function == nullptr) return;
    for (const clang::FunctionDecl* declaration : function->redecls())
      note(*declaration, slice::Form::function, is_chosen_);
    choose(function->getInstantiatedFromMemberFunction());
    if (const clang::FunctionTemplateDecl* primary = function->getPrimaryTemplate())
      choose(primary->getTemplatedDecl());
    const clang::FunctionTemplateDecl* own = function->getDescribedFunctionTemplate();
    if (own != nullptr && own->getInstantiatedFromMemberTemplate() != nullptr)
      choose(own->getInstantiatedFromMemberTemplate()->getTemplatedDecl());
  }

  template <class Partial, class Specialization>
  void visit_specialization(const Specialization& declaration, slice::Form form, bool is_needed) {
    const auto choose_all = [&](const auto& chosen) {
      for (const clang::Decl* one : chosen.redecls()) note(*one, form, is_chosen_);
    };
    if (declaration.isExplicitSpecialization()) {
      note(declaration, form, is_candidate_);
      if (declaration.isInvalidDecl() || (is_needed && !llvm::isa<Partial>(declaration))) choose_all(declaration);
      return;
    }
    for (const Partial* partial = llvm::dyn_cast_if_present<Partial*>(declaration.getSpecializedTemplateOrPartial());
         partial != nullptr; partial = partial->getInstantiatedFromMember()) {
      choose_all(*partial);
    }
  }

  /// A declaration that is only a part of its piece, as a constructor is of its class, says nothing of the piece.
  void note(const clang::Decl& declaration, slice::Form form, std::vector<bool>& marks) const {
    const PieceId id = piece_at(declaration.getLocation());
    if (id == slice::kNoPiece) return;
    const slice::Piece& piece = unit_.pieces[id];
    if (piece.form == form && (form == slice::Form::function || piece.has(slice::trait::kSpecialization)))
      marks[id] = true;
  }

  PieceId piece_at(clang::SourceLocation location) const {
    const auto [file, offset] = sources_.getDecomposedExpansionLoc(location);
    if (location.isInvalid() || file != sources_.getMainFileID()) return slice::kNoPiece;
    auto copy = std::ranges::upper_bound(written_.copies, offset, {}, &slice::MappedSlice::Copy::offset);
    if (copy == written_.copies.begin()) return slice::kNoPiece;
    --copy;
    const size_t at = copy->source.begin + (offset - copy->offset);
    if (at >= copy->source.end) return slice::kNoPiece;  // The text is a stand-in's.
    auto id = static_cast<PieceId>(std::ranges::upper_bound(unit_.pieces, at, {}, &slice::Piece::begin) -
                                   unit_.pieces.begin() - 1);
    while (id != slice::kNoPiece && unit_.pieces[id].end <= at) id = unit_.pieces[id].parent;
    return id;
  }

  const slice::Unit& unit_;
  const slice::MappedSlice& written_;
  const clang::SourceManager& sources_;
  std::vector<bool> is_candidate_;
  std::vector<bool> is_chosen_;
  std::vector<std::vector<const clang::NamedDecl*>> needed_by_name_;
};

std::vector<std::string> flags_for(const headers::TranslationUnit& input) {
  // These cover the traits that NVRTC's front end spells differently from Clang, and the names that it knows without a
  // header.
  std::vector<std::string> flags{"-ferror-limit=0",
                                 "-fno-spell-checking",
                                 "-D__remove_reference=__remove_reference_t",
                                 "--include=initializer_list",
                                 "--include=utility",
                                 concat("--cuda-gpu-arch=sm_", input.target.number, input.target.suffix)};
  for (const std::string& option : input.requested.others) {
    if (option.starts_with("-std") || option.starts_with("--std"))
      flags.push_back(concat("-std=c++", after(option, "++")));
  }
  return flags;
}

}  // namespace

std::vector<PieceId> find_unchosen(const slice::Unit& unit, const slice::Slice& slice,
                                   const headers::TranslationUnit& input,
                                   const std::vector<std::string>& name_expressions,
                                   const toolkit::Installation& installation) {
  // Clang's own headers serve in place of the built-in one, which leans on what NVRTC's front end knows by itself.
  slice::Slice for_clang = slice;
  for (PieceId id = 0; id < slice.size(); ++id) {
    if (unit.pieces[id].origin <= slice::Origin::builtin) for_clang[id] = {};
  }
  slice::MappedSlice written = slice::write_mapped_slice(unit, for_clang);
  for (size_t i = 0; i < name_expressions.size(); ++i)
    written.text +=
        concat("__attribute__((host)) void __whittle_wanted", i, "() { auto* p = ", name_expressions[i], "; }\n");
  if (input.requested.device_is_default) {
    constexpr std::string_view kPragma = "#pragma clang force_cuda_host_device begin\n";
    written.text = concat(kPragma, written.text, "#pragma clang force_cuda_host_device end\n");
    for (slice::MappedSlice::Copy& copy : written.copies) copy.offset += kPragma.size();
  }

  const Ast ast(written.text, "slice.cu", Language::device_side, installation, flags_for(input));
  ChoiceFinder finder(unit, written, ast.context().getSourceManager());
  finder.TraverseAST(ast.context());
  finder.keep_names_declared();
  std::vector<PieceId> unchosen;
  for (PieceId id = 0; id < slice.size(); ++id) {
    if (slice[id].is_kept() && !is_root(slice[id].rule) && slice[id].rule != slice::Rule::part_of_class &&
        finder.is_unchosen(id))
      unchosen.push_back(id);
  }
  return unchosen;
}

}  // namespace whittle::clang_tool
