#pragma once

#include <vector>

#include "slice/parser.hpp"

namespace whittle::slice {

/// Names that a nearer declaration hides, so that their lookup never reaches a namespace.
class HiddenNames {
 public:
  void hide(NameId name);
  bool hides(NameId name) const { return name < counts_.size() && counts_[name] != 0; }
  size_t mark() const { return stack_.size(); }
  /// Ends the scope that began at `mark`.
  void restore(size_t mark);

 private:
  std::vector<NameId> stack_;
  std::vector<uint32_t> counts_;
};

/// What one piece spells.
struct MentionList {
  std::vector<Mention> mentions;
  std::vector<NameId> nominated;   ///< Namespaces of using-directives at block scope.
  std::vector<NameId> introduced;  ///< Classes that `struct X` names for the first time.
  Traits traits = 0;

  bool notes_instantiations = true;  ///< These three describe the declaration that is being read.
  bool is_templated = false;
  bool only_names_types = false;  ///< An alias or a function's signature, which needs no type to be complete.

  /// Without repeats, and with each unqualified name also sought where `nominated` or the piece's traits say.
  std::vector<Mention> finish(bool scope_is_unknown) &&;
};

/// Classifies each name by the tokens around it: a member, a local, a qualified name, a call.
class MentionReader {
 public:
  MentionReader(const Tokens& tokens, Unit& unit) : tokens_(tokens), unit_(unit) {}

  /// Call it before reading a declaration: the names of a function's parameters are no uses of those names.
  void note_parameters(const Declaration& declaration);
  /// Reads text outside function bodies. The token at `declarator` starts the name being declared, which is no use of
  /// it.
  void read_outline(TokenRange range, TokenIndex declarator, MentionList& list);
  /// Reads a function's body, in which its parameters, its locals and its class's members hide other names.
  void read_body(const Declaration& function, MentionList& list);

  /// Template parameters, which hide names everywhere in their declaration.
  HiddenNames& parameters() { return parameters_; }
  /// Members of the enclosing classes, which are sure to hide names only in function bodies.
  HiddenNames& members() { return members_; }
  /// All that the enclosing classes declare. A bare name is a member only if it is among these, or `unknown_classes`
  /// counts a class around it whose members are not in sight, such as a base.
  HiddenNames& class_names() { return class_names_; }
  size_t& unknown_classes() { return unknown_classes_; }

 private:
  /// Returns the last token that it used.
  TokenIndex read_token(TokenIndex i, bool in_body, MentionList& list);
  void read_name(TokenIndex i, NameId name, TokenIndex next, bool in_body, MentionList& list);
  void read_namespace_statement(TokenIndex i, MentionList& list);
  void read_pragmas(TokenRange range, MentionList& list) const;
  void add_implied(std::initializer_list<std::string_view> names, MentionList& list);
  bool follows_member_access(TokenIndex i) const;
  bool is_namespace(NameId name) const {
    return is_identifier(name) && (unit_.meanings[name] & meaning::kNamespace) != 0;
  }
  /// Of the name before `next`. A template's body is parsed, and its dependent types made, only when it is used.
  bool is_instantiated_at_once(TokenIndex next, bool in_body, const MentionList& list) const;
  bool may_be_member(TokenIndex i, TokenIndex previous) const;
  bool declares_local(TokenIndex i) const;
  bool is_hidden(TokenIndex i, bool in_body) const;

  const Tokens& tokens_;
  Unit& unit_;
  HiddenNames parameters_;
  HiddenNames members_;
  HiddenNames locals_;
  HiddenNames class_names_;
  size_t unknown_classes_ = 0;
  TokenRange conversion_;  ///< At least the type after the last `operator` that starts a conversion's name.
  std::vector<TokenIndex> parameter_names_;
  TokenIndex declared_operator_ = kNoToken;
  TokenIndex template_header_end_ = kNoToken;  ///< Before it, `class T` is a parameter.
  bool in_using_ = false;
  bool body_redeclares_ = false;
};

}  // namespace whittle::slice
