#pragma once

#include <set>

#include "slice/symbols/mentions.hpp"
#include "slice/symbols/related_classes.hpp"
#include "slice/symbols/splitter.hpp"

namespace whittle::slice {

/// Turns declarations into pieces, and appends them to a unit.
class DeclarationReader {
 public:
  DeclarationReader(const Tokens& tokens, Unit& unit, const OriginOf& origin_of)
      : tokens_(tokens), unit_(unit), origin_of_(origin_of) {}

  /// Adds a piece that declares and mentions nothing.
  PieceId add_piece(TokenRange range, Form form, Traits traits, ScopeId scope);
  /// Adds a declaration at namespace scope, and then its members.
  void add_declaration(const Declaration& declaration, ScopeId scope, Traits linkage);

 private:
  /// Returns the classes that the piece or its members may be the first to declare.
  std::vector<NameId> read_piece(const Declaration& declaration, PieceId id);
  void declare_names(const Declaration& declaration, PieceId id);
  void describe(const Declaration& declaration, Piece& piece);
  void note_pointers_to_code(const Declaration& declaration, const Piece& piece);
  void read_text(const Declaration& declaration, PieceId id, MentionList& head, MentionList& body);
  void hide_names_of_template_parameters(const Declaration& declaration);
  void read_members(const Declaration& type, PieceId owner, MentionList& body);
  bool is_declared_class(NameId name, ScopeId scope) const;
  bool sees_unseen_classes(const Declaration& declaration) const;

  const Tokens& tokens_;
  Unit& unit_;
  const OriginOf& origin_of_;
  MentionReader reader_{tokens_, unit_};
  RelatedClassReader related_classes_{tokens_, unit_};
  Locator locator_{unit_};
  std::set<std::pair<ScopeId, NameId>> declared_classes_;
  std::set<std::pair<ScopeId, NameId>> declared_templates_;
  NameStack header_words_;  ///< This is empty between declarations, and is kept only for its memory.
  bool scope_is_unknown_ = false;
};

}  // namespace whittle::slice
