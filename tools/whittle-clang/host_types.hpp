#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace whittle::clang_tool {

/// Gathers what plain C++ needs in order to spell the types in kernels' signatures. A type comes from its own header if
/// the host's compiler can read that. Otherwise it is mirrored, which means declared again with only its data members.
class HostTypes {
 public:
  /// `is_plain_header` tells whether a header of the user's compiles as C++.
  HostTypes(clang::ASTContext& context, std::function<bool(const std::string& path)> is_plain_header);

  /// Returns a declaration of `name` with the type, or without a name, the type. Whatever it mentions is provided too.
  std::string spell(clang::QualType type, const std::string& name = {});
  std::string spell(const clang::Expr& expression);
  /// Spells a constant as its value, so that whatever computed it need not be mirrored. Returns empty text for anything
  /// else.
  std::string spell_constant(const clang::Expr& value, clang::QualType type);
  /// Returns "template <...>". A parameter without a name is given one.
  std::string spell(const clang::TemplateParameterList& parameters);
  static std::string name_of_parameter(const clang::NamedDecl& parameter, size_t index);
  const clang::PrintingPolicy& policy() const { return policy_; }

  /// Returns the #include lines that the types need.
  std::string includes() const;
  /// Returns the mirrors, which belong in the namespace of the launchers.
  std::string declarations() const { return opened_namespaces_ + declarations_; }
  /// Lists each complete class that was spelled, or that a spelled class holds or points to.
  const std::vector<const clang::CXXRecordDecl*>& records() const { return records_; }

 private:
  class MentionFinder;

  void provide(const clang::NamedDecl& declaration);
  void provide_mentions(clang::QualType type);
  void provide_mentions(const clang::Stmt& code);
  void announce(const clang::NamedDecl& declaration);
  void note_record(const clang::CXXRecordDecl& record);
  void include_for(const clang::NamedDecl& declaration, const std::string& header);
  std::string header_of(const clang::Decl& declaration);
  std::string mirror(const clang::Decl& declaration);
  std::string mirror_template(const clang::ClassTemplateDecl& pattern);
  std::string mirror_record(const clang::CXXRecordDecl& record, const std::string& name);
  std::string mirror_field(const clang::FieldDecl& field);
  std::string mirror_enum(const clang::EnumDecl& enumeration);
  std::string mirror_function(const clang::FunctionDecl& function);
  std::string literal(const clang::APValue& value, clang::QualType type);
  std::string alignment_of(const clang::Decl& declaration);

  clang::ASTContext& context_;
  clang::PrintingPolicy policy_;
  std::function<bool(const std::string&)> is_plain_header_;
  std::set<const clang::Decl*> provided_;
  std::set<const clang::Decl*> opened_;
  std::vector<std::string> includes_;
  std::vector<const clang::CXXRecordDecl*> records_;
  size_t open_mirrors_ = 0;
  /// The unfinished mirrors point to these types, which may in turn hold them by value.
  std::vector<clang::QualType> pointed_to_;
  std::string opened_namespaces_;
  std::string declarations_;
};

/// Wraps `text` in the named namespaces around `declaration`.
std::string in_namespaces_of(const clang::Decl& declaration, std::string text);

}  // namespace whittle::clang_tool
