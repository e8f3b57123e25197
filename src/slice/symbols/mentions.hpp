#pragma once

#include <vector>

#include "slice/symbols/unit.hpp"
#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Holds the names that some enclosing scopes declare.
class NameStack {
 public:
  void push(NameId name);
  uint32_t count(NameId name) const { return name < counts_.size() ? counts_[name] : 0; }
  bool holds(NameId name) const { return count(name) != 0; }
  size_t mark() const { return stack_.size(); }
  /// Ends the scope that began at `mark`.
  void restore(size_t mark);

 private:
  std::vector<NameId> stack_;
  std::vector<uint32_t> counts_;
};

/// Holds what the head or the body of one piece spells.
struct MentionList {
  std::vector<Mention> mentions;
  std::vector<NameId> nominated;   ///< The using-directives in its blocks name these namespaces.
  std::vector<NameId> elaborated;  ///< It spells these as in `struct X*`, which declares X if nothing else has.

  /// Returns the mentions without repeats. Each unqualified name is also sought in the nominated namespaces, or in all
  /// if the piece defines a member of a scope that the slicer cannot tell.
  std::vector<Mention> finish(bool scope_is_unknown) &&;
};

/// Says what surrounds the text that is being read. A name counts as hidden only where that is certain.
struct Surroundings {
  NameStack template_parameters;  ///< These hide names everywhere in their declaration.
  NameStack template_template_parameters;
  NameStack members;         ///< These members of the enclosing classes hide names in function bodies.
  NameStack class_contents;  ///< This holds all that the enclosing classes declare.
  NameId innermost_class = kNoName;
  /// This counts the classes around the text whose members are not in sight, such as bases. While it is zero, a bare
  /// name is a member only if `class_contents` holds it.
  size_t unseen_classes = 0;
};

/// Classifies each name by the tokens around it: as a member, a local, a qualified name or a call.
class MentionReader {
 public:
  MentionReader(const Tokens& tokens, Unit& unit) : tokens_(tokens), unit_(unit) {}

  Surroundings& surroundings() { return around_; }
  /// Call this before reading a declaration, since the names of a function's parameters are no uses of those names.
  void note_parameters(const Declaration& declaration);
  /// Reads text outside function bodies. The token at `declarator` is the name being declared, which is no use of it.
  void read_outline(TokenRange range, TokenIndex declarator, MentionList& list);
  /// Reads a function's body, in which its parameters, its locals and its class's members hide other names.
  void read_body(const Declaration& function, MentionList& list);

 private:
  /// Returns the last token that it used.
  TokenIndex end_of_arguments(TokenIndex opening) const;
  TokenIndex read_token(TokenIndex i, bool in_body, MentionList& list);
  TokenIndex read_operator_name(TokenIndex i, bool in_body, MentionList& list);
  void read_name(TokenIndex i, NameId name, TokenIndex next, bool in_body, MentionList& list);
  void read_template_template_parameter(TokenIndex i, MentionList& list);
  void note_virtual_function(TokenIndex keyword);
  void read_namespace_statement(TokenIndex i, MentionList& list);
  void read_pragmas(TokenRange range, MentionList& list) const;
  NameId qualifier_before(TokenIndex colons);
  bool follows_member_access(TokenIndex i) const;
  bool may_be_member(TokenIndex i, TokenIndex previous) const;
  bool is_bare(TokenIndex i, TokenIndex previous) const;
  bool is_elaborated(TokenIndex i) const;
  bool declares_local(TokenIndex i) const;
  bool may_declare_function(TokenIndex i) const;
  bool is_hidden(TokenIndex i, bool in_body) const;

  const Tokens& tokens_;
  Unit& unit_;
  Surroundings around_;
  NameStack locals_;
  TokenRange conversion_;  ///< This covers the type after the last `operator` that starts a conversion's name.
  std::vector<TokenIndex> parameter_names_;
  TokenIndex declarator_ = kNoToken;
  TokenIndex template_header_end_ = kNoToken;
  TokenIndex nested_list_end_ = kNoToken;  ///< Up to here, the commas of that header do not separate its parameters.
  bool in_using_declaration_ = false;
  bool body_redeclares_ = false;
};

}  // namespace whittle::slice
