#include "host_types.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace whittle::clang_tool {

using llvm::dyn_cast;

class HostTypes::MentionFinder final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit MentionFinder(HostTypes& types) : types_(types) {}

  bool TraversePointerType(clang::PointerType* pointer, bool /*qualifier*/) override {
    const clang::CXXRecordDecl* record = pointer->getPointeeType()->getAsCXXRecordDecl();
    const bool can_wait = types_.open_mirrors_ != 0 && record != nullptr && !record->getName().empty() &&
                          record->getDeclContext()->isFileContext() &&
                          !llvm::isa<clang::ClassTemplateSpecializationDecl>(record) && !record->isTemplated() &&
                          types_.header_of(*record).empty();
    if (!can_wait) return TraverseType(pointer->getPointeeType());
    types_.announce(*record);
    types_.pointed_to_.push_back(pointer->getPointeeType());
    return true;
  }
  bool VisitOverloadExpr(clang::OverloadExpr* name) override {
    for (const clang::NamedDecl* candidate : name->decls()) provide(candidate->getUnderlyingDecl());
    return true;
  }
  bool VisitTagType(clang::TagType* type) override {
    const clang::TagDecl& tag = *type->getDecl();
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag)) {
      TraverseTemplateArguments(instance->getTemplateArgs().asArray());
    }
    types_.provide(tag);
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&tag)) types_.note_record(*record);
    return true;
  }
  bool VisitTypedefType(clang::TypedefType* type) override { return provide(type->getDecl()); }
  bool VisitUsingType(clang::UsingType* type) override { return provide(type->getDecl()); }
  bool VisitTemplateSpecializationType(clang::TemplateSpecializationType* type) override {
    return provide(type->getTemplateName().getAsTemplateDecl());
  }
  bool VisitDeclRefExpr(clang::DeclRefExpr* reference) override { return provide(reference->getDecl()); }

 private:
  bool provide(const clang::NamedDecl* declaration) {
    if (declaration != nullptr && !declaration->isTemplateParameter()) types_.provide(*declaration);
    return true;
  }

  HostTypes& types_;
};

namespace {

/// Returns the declaration at namespace scope that holds this one, or the template that it comes from.
const clang::NamedDecl& outermost(const clang::NamedDecl& declaration) {
  if (const auto* owner = dyn_cast<clang::TagDecl>(declaration.getDeclContext())) return outermost(*owner);
  if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(&declaration))
    return *instance->getSpecializedTemplate();
  if (const auto* instance = dyn_cast<clang::VarTemplateSpecializationDecl>(&declaration))
    return *instance->getSpecializedTemplate();
  if (const clang::TemplateDecl* pattern = declaration.getDescribedTemplate()) return *pattern;
  const auto* tag = dyn_cast<clang::TagDecl>(&declaration);
  if (tag != nullptr && tag->getDefinition() != nullptr) return *tag->getDefinition();
  return declaration;  // NOLINT(bugprone-return-const-ref-from-parameter): Clang's AST owns every declaration.
}

}  // namespace

std::string in_namespaces_of(const clang::Decl& declaration, std::string text) {
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    if (space == nullptr || space->isAnonymousNamespace() || space->isInline()) continue;
    text = concat("namespace ", space->getName().str(), " {\n", text, "}\n");
  }
  return text;
}

HostTypes::HostTypes(clang::ASTContext& context, std::function<bool(const std::string&)> is_plain_header)
    : context_(context), policy_(context.getPrintingPolicy()), is_plain_header_(std::move(is_plain_header)) {
  policy_.SuppressUnwrittenScope = true;
  policy_.SuppressTagKeyword = true;
  policy_.FullyQualifiedName = true;
  policy_.PolishForDeclaration = true;
  policy_.SuppressInlineNamespace = llvm::to_underlying(clang::PrintingPolicy::SuppressInlineNamespaceMode::All);
}

void HostTypes::provide_mentions(clang::QualType type) { MentionFinder(*this).TraverseType(type); }

void HostTypes::provide_mentions(const clang::Stmt& code) {
  MentionFinder(*this).TraverseStmt(const_cast<clang::Stmt*>(&code));  // NOLINT(*-const-cast): it only reads
}

std::string HostTypes::spell(clang::QualType type, const std::string& name) {
  // Canonical types lose the names of template parameters.
  if (!type->isInstantiationDependentType()) type = type.getCanonicalType();
  provide_mentions(type);
  std::string text;
  llvm::raw_string_ostream stream(text);
  type.print(stream, policy_, name);
  return text;
}

std::string HostTypes::spell(const clang::Expr& expression) {
  provide_mentions(expression);
  std::string text;
  llvm::raw_string_ostream stream(text);
  expression.printPretty(stream, nullptr, policy_);
  return text;
}

std::string HostTypes::name_of_parameter(const clang::NamedDecl& parameter, size_t index) {
  if (!parameter.getName().empty()) return parameter.getName().str();
  return concat(parameter.isTemplateParameter() ? "Unnamed" : "unnamed", index);
}

std::string HostTypes::spell(const clang::TemplateParameterList& parameters) {
  std::vector<std::string> parts;
  for (const clang::NamedDecl* parameter : parameters) {
    const std::string name =
        concat(parameter->isParameterPack() ? "... " : "", name_of_parameter(*parameter, parts.size()));
    if (const auto* type = dyn_cast<clang::TemplateTypeParmDecl>(parameter)) {
      parts.push_back("class " + name);
      if (type->hasDefaultArgument())
        parts.back() += " = " + spell(type->getDefaultArgument().getArgument().getAsType());
    } else if (const auto* value = dyn_cast<clang::NonTypeTemplateParmDecl>(parameter)) {
      parts.push_back(concat(spell(value->getType().getNonPackExpansionType()), " ", name));
      if (value->hasDefaultArgument())
        parts.back() += " = " + spell_constant(*value->getDefaultArgument().getSourceExpression(), value->getType());
    } else {
      parts.push_back(concat(spell(*llvm::cast<clang::TemplateTemplateParmDecl>(parameter)->getTemplateParameters()),
                             " class ", name));
    }
  }
  return concat("template <", join(parts, ", "), ">\n");
}

void HostTypes::note_record(const clang::CXXRecordDecl& declared) {
  const clang::CXXRecordDecl* record = declared.getDefinition();
  if (record == nullptr || record->isDependentType() || std::ranges::count(records_, record) != 0) return;
  records_.push_back(record);
  if (context_.getSourceManager().isInSystemHeader(record->getLocation())) return;
  for (const clang::FieldDecl* field : record->fields()) provide_mentions(field->getType().getCanonicalType());
}

void HostTypes::provide(const clang::NamedDecl& declaration) {
  const clang::NamedDecl& whole = outermost(declaration);
  const bool is_at_namespace_scope = whole.getDeclContext()->getRedeclContext()->isFileContext();
  if (!is_at_namespace_scope || !provided_.insert(whole.getCanonicalDecl()).second) return;
  if (const std::string header = header_of(whole); !header.empty()) {
    include_for(whole, header);
    return;
  }
  ++open_mirrors_;
  const std::string text = mirror(whole);
  --open_mirrors_;
  declarations_ += in_namespaces_of(whole, text);
  if (open_mirrors_ != 0) return;
  for (const clang::QualType type : std::exchange(pointed_to_, {})) provide_mentions(type);
}

void HostTypes::announce(const clang::NamedDecl& declaration) {
  const std::string line = concat(llvm::cast<clang::TagDecl>(declaration).isUnion() ? "union " : "struct ",
                                  declaration.getName().str(), ";\n");
  if (const std::string text = in_namespaces_of(declaration, line); !contains(declarations_, "\n" + text))
    declarations_ += text;
}

/// Returns the header as it stands after #include, or empty text if the declaration must be mirrored.
std::string HostTypes::header_of(const clang::Decl& declaration) {
  const clang::SourceManager& sources = context_.getSourceManager();
  clang::SourceLocation location = sources.getExpansionLoc(declaration.getLocation());
  if (location.isInvalid()) return "<cstddef>";
  if (sources.isInMainFile(location)) return {};
  if (!sources.isInSystemHeader(location)) {
    const std::string path = std::filesystem::absolute(sources.getFilename(location).str()).lexically_normal();
    return is_plain_header_(path) ? concat('"', path, '"') : "";
  }
  // This climbs to the header that the user named, since a library's inner headers need not stand alone.
  while (location.isValid() && sources.isInSystemHeader(location) && !sources.isWrittenInBuiltinFile(location)) {
    location = sources.getIncludeLoc(sources.getFileID(location));
  }
  const std::string_view operand = location.isValid() ? sources.getCharacterData(location) : "";
  const size_t end = operand.find_first_of("\">\n", 1);
  const bool is_named = location.isValid() && !sources.isWrittenInBuiltinFile(location) &&
                        (operand.starts_with('<') || operand.starts_with('"'));
  return is_named ? concat("<", operand.substr(1, end - 1), ">") : "<cuda_runtime.h>";
}

void HostTypes::include_for(const clang::NamedDecl& declaration, const std::string& header) {
  const bool is_users = header.starts_with('"');
  // A header of the user's may count on what nvcc includes by itself.
  for (const std::string& name : {std::string(is_users ? "<cuda_runtime.h>" : ""), header}) {
    if (!name.empty() && std::ranges::count(includes_, name) == 0) includes_.push_back(name);
  }
  // Launchers and mirrors stand in namespaces of the same names, which would hide the real ones.
  for (const clang::DeclContext* scope = declaration.getDeclContext(); is_users && scope != nullptr;
       scope = scope->getParent()) {
    const auto* space = dyn_cast<clang::NamespaceDecl>(scope);
    const bool must_be_named = space != nullptr && !space->isAnonymousNamespace() && !space->isInline();
    if (!must_be_named || !opened_.insert(space->getCanonicalDecl()).second) continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    space->printQualifiedName(stream, policy_);
    opened_namespaces_ += concat("namespace ", name, " {\nusing namespace ::", name, ";\n}\n");
  }
}

std::string HostTypes::includes() const {
  std::string text;
  for (const std::string& header : includes_) text += concat("#include ", header, "\n");
  return text;
}

}  // namespace whittle::clang_tool
