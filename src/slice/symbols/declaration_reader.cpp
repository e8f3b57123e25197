#include "slice/symbols/declaration_reader.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "slice/symbols/code_addresses.hpp"
#include "slice/symbols/declaration_traits.hpp"
#include "slice/symbols/members.hpp"
#include "slice/symbols/wire_choice.hpp"

namespace whittle::slice {

PieceId DeclarationReader::add_piece(TokenRange range, Form form, Traits traits, ScopeId scope) {
  Piece piece;
  piece.begin = tokens_.token(range.begin).begin;
  piece.end = tokens_.token(range.end - 1).end;
  piece.head_tokens = range.end - range.begin;
  piece.traits = traits;
  piece.scope = static_cast<uint16_t>(scope);
  piece.form = form;
  piece.name_location = locator_.at(piece.begin);
  const uint32_t file = piece.name_location.file;
  piece.origin = origin_of_(file < unit_.files.size() ? unit_.files[file] : "", piece.name_location.line);
  for (const Pragma& pragma : tokens_.pragmas_before(range.begin, range.begin)) {
    if (pragma.kind != PragmaKind::lasting) piece.begin = std::min(piece.begin, pragma.span.begin);
    if (pragma.kind == PragmaKind::unknown) piece.traits |= trait::kRetained;
  }
  unit_.pieces.push_back(piece);
  return static_cast<PieceId>(unit_.pieces.size() - 1);
}

void DeclarationReader::add_declaration(const Declaration& declaration, ScopeId scope, Traits linkage) {
  const RelatedClassReader::Result related = related_classes_.read(declaration);
  Traits traits = declaration.traits | linkage | related.traits;
  if (declaration.form == Form::type && declaration.has(trait::kInstantiation) && !declaration.has(trait::kExtern))
    traits |= trait::kNeedsAllMembers;
  const PieceId id = add_piece(declaration.tokens, declaration.form, traits, scope);
  unit_.pieces[id].classes = append(unit_.name_lists, related.classes);
  declare_names(declaration, id);
  // A definition outside its scope also sees that scope's names. Reach finds those of a known class by itself.
  scope_is_unknown_ = (declaration.has(trait::kQualified) && (traits & trait::kKnownOwner) == 0) ||
                      unit_.pieces[id].has(trait::kStraySpecialization) ||
                      (declaration.form == Form::opaque && tokens_.spells(declaration.tokens, "::"_w));

  std::vector<NameId> introduced = read_piece(declaration, id);
  if (introduced.empty()) return;
  const std::span<const NameId> own = unit_.list(unit_.pieces[id].declared);
  for (const NameId name : introduced) unit_.meanings[name] |= meaning::kType;
  introduced.insert(introduced.begin(), own.begin(), own.end());
  unit_.pieces[id].declared = append(unit_.name_lists, introduced);
}

void DeclarationReader::declare_names(const Declaration& declaration, PieceId id) {
  Piece& piece = unit_.pieces[id];
  const bool is_new = piece.is_in_namespace() && declaration.form != Form::using_declaration &&
                      declaration.form != Form::deduction_guide;
  piece.declared.first = static_cast<uint32_t>(unit_.name_lists.size());
  const auto declare = [&](NameId name, Meanings meanings) {
    if (name == kNoName) return;
    unit_.name_lists.push_back(name);
    ++piece.declared.count;
    if (!is_new) meanings &= static_cast<Meanings>(~meaning::kAtNamespaceScope);
    unit_.meanings[name] |= meanings;
    if (!is_new) return;
    if ((meanings & meaning::kType) != 0) declared_classes_.emplace(piece.scope, name);
    if (!piece.has(trait::kSpecialization)) {
      if (piece.has(trait::kTemplate)) declared_templates_.emplace(piece.scope, name);
    } else if (!declared_templates_.contains({piece.scope, name})) {
      piece.traits |= trait::kStraySpecialization;
    }
  };
  const bool is_enumeration = declaration.type && declaration.class_body.begin == kNoToken &&
                              tokens_.spells({declaration.specifiers, declaration.tokens.end}, "enum"_w);
  const Meanings as_type = meaning::kType | (is_enumeration ? meaning::kEnumeration : meaning::kCompoundType);
  if (declaration.type) declare(declaration.type->id, as_type);
  const Meanings as_other = meaning::kOther | meanings_of_declarator(tokens_, unit_, declaration, piece.is_member());
  for (const DeclaredName& name : declaration.declarators)
    declare(name.id, names_its_class(tokens_, declaration, name) ? as_type : as_other);
  for (const NameId name : declaration.enumerators) declare(name, meaning::kOther | meaning::kValue);
  if (declaration.form != Form::opaque) return;
  // What is not understood may declare any of its names as anything.
  const Meanings meanings = (piece.is_member() ? 0 : meaning::kOther) | meaning::kCompoundType;
  for (TokenIndex i = declaration.tokens.begin; i < declaration.tokens.end; ++i) {
    const NameId name = tokens_[i] == "operator"_w ? tokens_.operator_name(i).first : tokens_[i];
    if (is_identifier(name)) unit_.meanings[name] |= meanings;
  }
}

void DeclarationReader::describe(const Declaration& declaration, Piece& piece) {
  const bool is_in_template = piece.is_member() && unit_.pieces[piece.parent].has(trait::kTemplated);
  if (is_in_template || declaration.has(trait::kTemplate)) piece.traits |= trait::kTemplated;
  if (const NameId aliased = aliased_template(tokens_, declaration))
    piece.classes = append(unit_.name_lists, {aliased});
  if (declaration.form == Form::function) {
    const ParameterClasses classes = parameter_classes(tokens_, unit_, declaration);
    piece.operands = append(unit_.name_lists, classes.operands);
    if (!piece.has(trait::kOutsideClass)) piece.classes = append(unit_.name_lists, classes.converted_to);
  } else if (piece.is_matched_by_arguments() && piece.has(trait::kTemplate)) {
    piece.operands = append(unit_.name_lists, specialized_templates(tokens_, unit_, declaration));
  }
  piece.traits |= traits_of_contents(tokens_, unit_, declaration, piece.has(trait::kTemplated));
  if (piece.has(trait::kUnnamedType) && piece.has(trait::kTemplate))
    unit_.meanings[unit_.name_of(piece)] |= meaning::kMakesLambda;
  // A specialization of a kernel is a kernel, whether or not it says so.
  Meanings& meanings = unit_.meanings[unit_.name_of(piece)];
  if (piece.has(trait::kKernel) && piece.has(trait::kTemplate)) meanings |= meaning::kKernelTemplate;
  const bool is_specialized_function = piece.form == Form::function && piece.has(trait::kSpecialization);
  if (is_specialized_function && !piece.has(trait::kDevice) && (meanings & meaning::kKernelTemplate) != 0)
    piece.traits |= trait::kKernel;
  // The toolkit's constants point to no functions, and its aliases add no alignment.
  if (!piece.is_users()) piece.traits &= ~(trait::kMayHoldAddress | trait::kPassesAddress | trait::kAlignsType);
  if (piece.is_users()) note_pointers_to_code(declaration, piece);
  if (const DeclaredName* name = declaration.sole_name(); name != nullptr && name->token != kNoToken)
    piece.name_location = locator_.at(tokens_.token(name->token).begin);
  if (const TokenRange body = declaration.definition; !body.empty()) {
    piece.specifiers = tokens_.token(declaration.specifiers).begin;
    piece.body = {tokens_.token(body.begin).begin, tokens_.token(body.end - 1).end};
    piece.body_tokens = body.end - body.begin;
    piece.head_tokens -= piece.body_tokens;
  }
}

/// A class points to code through its bases, its data or its virtual functions.
void DeclarationReader::note_pointers_to_code(const Declaration& declaration, const Piece& piece) {
  const auto note = [&](const Piece& type, TokenRange text) {
    if (!points_to_code(tokens_, unit_, text)) return;
    for (const NameId name : unit_.list(type.declared)) unit_.meanings[name] |= meaning::kPointsToCode;
  };
  const bool is_data = declaration.form == Form::variable && !declaration.has(trait::kStatic);
  const TokenIndex body = declaration.definition.empty() ? declaration.tokens.end : declaration.definition.begin;
  if (!declaration.class_body.empty()) {
    note(piece, {declaration.definition.begin, declaration.class_body.begin});
  } else if (piece.is_member() && (is_data || declaration.has(trait::kVirtual))) {
    note(unit_.pieces[piece.parent], {declaration.tokens.begin, body});
  } else if (declaration.form == Form::alias && !piece.has(trait::kTemplated)) {
    note(piece, declaration.tokens);
  }
}

std::vector<NameId> DeclarationReader::read_piece(const Declaration& declaration, PieceId id) {
  describe(declaration, unit_.pieces[id]);
  MentionList head;
  MentionList body;
  read_text(declaration, id, head, body);

  Piece& piece = unit_.pieces[id];  // Reading members has moved the pieces.
  std::vector<NameId> introduced = std::move(body.elaborated);
  const auto is_known = [&](NameId name) { return is_declared_class(name, piece.scope); };
  std::erase_if(introduced, is_known);
  if (introduced.empty())
    choose_wire(tokens_, unit_, declaration, piece.is_member() ? &unit_.pieces[piece.parent] : nullptr, piece);
  std::ranges::remove_copy_if(head.elaborated, std::back_inserter(introduced), is_known);
  const bool may_point_to_function = piece.form == Form::variable && piece.has(trait::kMayHoldAddress);
  if (piece.is_member() &&
      (!introduced.empty() || may_point_to_function || piece.has(trait::kUnnamedType | trait::kRetained)))
    piece.traits |= trait::kStaysWithClass;

  // A kept member brings the others of its name: its overloads, its overriders and its definition outside the class.
  const bool is_member_name = (piece.is_member() && !piece.has(trait::kFriend)) || piece.has(trait::kOutsideClass);
  for (const NameId name : unit_.list(is_member_name ? piece.declared : Range()))
    head.mentions.push_back(Mention::of(name, Mention::kMember));
  if (piece.form == Form::opaque) {
    for (const NameId name : {"~"_w, "operator"_w}) head.mentions.push_back(Mention::of(name, Mention::kMember));
  }
  piece.head_mentions = append(unit_.mentions, std::move(head).finish(scope_is_unknown_));
  piece.body_mentions = append(unit_.mentions, std::move(body).finish(scope_is_unknown_));
  return introduced;
}

void DeclarationReader::read_text(const Declaration& declaration, PieceId id, MentionList& head, MentionList& body) {
  Surroundings& around = reader_.surroundings();
  const size_t unseen_classes = sees_unseen_classes(declaration) ? 1 : 0;
  around.unseen_classes += unseen_classes;
  const size_t mark = around.template_parameters.mark();
  const size_t template_mark = around.template_template_parameters.mark();
  hide_names_of_template_parameters(declaration);
  reader_.note_parameters(declaration);

  const DeclaredName* const name = declaration.type ? &*declaration.type : declaration.sole_name();
  const bool is_plain_name =
      name != nullptr && name->owner == kNoName && !unit_.pieces[id].has(trait::kStraySpecialization);
  const TokenIndex declarator = is_plain_name ? name->token : kNoToken;
  const TokenRange all = declaration.tokens;
  const TokenRange definition = declaration.definition.empty() ? TokenRange{all.end, all.end} : declaration.definition;
  reader_.read_outline({all.begin, definition.begin}, declarator, head);
  const TokenRange braces = declaration.has(trait::kBody) ? declaration.function_body : declaration.class_body;
  if (braces.empty() || !definition.holds(braces.begin)) {
    reader_.read_outline(definition, kNoToken, body);
  } else {
    reader_.read_outline({definition.begin, braces.begin}, kNoToken, body);
    if (declaration.has(trait::kBody)) {
      reader_.read_body(declaration, body);
    } else {
      read_members(declaration, id, body);
    }
    reader_.read_outline({braces.end, definition.end}, kNoToken, body);
  }
  reader_.read_outline({definition.end, all.end}, kNoToken, head);
  around.template_parameters.restore(mark);
  around.template_template_parameters.restore(template_mark);
  around.unseen_classes -= unseen_classes;
}

/// A parameter hides its name only if the name can mean nothing else. In `template <class T, int rank = rank(T())>`
/// the second `rank` is a function, and in `template <enum Mode>` the name `Mode` is the type of an unnamed parameter.
void DeclarationReader::hide_names_of_template_parameters(const Declaration& declaration) {
  TokenIndex next = declaration.tokens.begin;
  for (const TemplateParameter& parameter : declaration.template_parameters) {
    for (; next < parameter.end; ++next) header_words_.push(tokens_[next]);
    if (header_words_.count(parameter.name) == 1 && (unit_.meanings[parameter.name] & meaning::kAtNamespaceScope) == 0)
      reader_.surroundings().template_parameters.push(parameter.name);
  }
  header_words_.restore(0);
}

void DeclarationReader::read_members(const Declaration& type, PieceId owner, MentionList& body) {
  const std::vector<Declaration> members = parse_members(tokens_, unit_, type);
  Surroundings& around = reader_.surroundings();
  const std::array marks{around.members.mark(), around.class_contents.mark()};
  // What an anonymous union declares is seen around it, and what is not understood may declare anything.
  const auto unseen_classes = static_cast<size_t>(std::ranges::count_if(members, [](const Declaration& member) {
    return member.form == Form::opaque || (member.type && member.type->id == kNoName && !member.class_body.empty());
  }));
  around.unseen_classes += unseen_classes;
  const NameId outer_class = std::exchange(around.innermost_class, type.type ? type.type->id : kNoName);
  for (const Declaration& member : members) {
    if (member.type) around.class_contents.push(member.type->id);
    for (const DeclaredName& name : member.declarators) around.class_contents.push(name.id);
    // A using-declaration may inherit constructors, which have no name.
    const bool may_lack_name = member.form == Form::deduction_guide || member.form == Form::using_declaration;
    if (member.has(trait::kFriend | trait::kSpecialMember) || may_lack_name) continue;
    for (const DeclaredName& name : member.declarators) around.members.push(name.id);
  }
  for (const Declaration& member : members) {
    const Traits traits = member.traits | traits_of_member(tokens_, unit_, member, unit_.pieces[owner]);
    const PieceId id = add_piece(member.tokens, member.form, traits, unit_.pieces[owner].scope);
    unit_.pieces[id].parent = owner;
    unit_.pieces[owner].body_tokens -= unit_.pieces[id].head_tokens;
    declare_names(member, id);
    std::ranges::copy(read_piece(member, id), std::back_inserter(body.elaborated));
  }
  around.members.restore(marks[0]);
  around.class_contents.restore(marks[1]);
  around.innermost_class = outer_class;
  around.unseen_classes -= unseen_classes;
}

bool DeclarationReader::is_declared_class(NameId name, ScopeId scope) const {
  for (;; scope = unit_.scopes[scope].parent) {
    if (declared_classes_.contains({scope, name})) return true;
    if (scope == kGlobalScope) return false;
  }
}

/// Tells whether a bare name in the declaration may be a member of a class other than those around it.
bool DeclarationReader::sees_unseen_classes(const Declaration& declaration) const {
  if (declaration.has(trait::kQualified | trait::kFriend) || declaration.form == Form::opaque) return true;
  const bool is_class = !declaration.class_body.empty() && !declaration.has(trait::kBody);
  if (is_class && tokens_[declaration.definition.begin] == ":"_w) return true;
  // A lambda in the declaration's head may define a class.
  TokenIndex braces_end = kNoToken;
  for (TokenIndex i = declaration.tokens.begin; i < (is_class ? declaration.definition.begin : declaration.specifiers);
       ++i) {
    if (tokens_[i] == "{"_w) braces_end = std::max(braces_end, tokens_.partner(i));
    if (is_class_key(tokens_[i]) && i < braces_end) return true;
  }
  // The rest of the declaration may define a class too, in a function's body or in a lambda.
  bool after_key = false;
  for (TokenIndex i = is_class ? declaration.class_body.end : declaration.specifiers; i < declaration.tokens.end; ++i) {
    after_key |= is_class_key(tokens_[i]);
    if (after_key && tokens_[i] == "{"_w) return true;
  }
  return false;
}

}  // namespace whittle::slice
