#include "slice/splitter.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "slice/cursor.hpp"
#include "slice/guards.hpp"
#include "slice/mentions.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

template <class T>
Range append(std::vector<T>& pool, const std::vector<T>& values) {
  const Range range{static_cast<uint32_t>(pool.size()), static_cast<uint32_t>(values.size())};
  pool.insert(pool.end(), values.begin(), values.end());
  return range;
}

/// The one name that a declaration declares, if it has just one.
const DeclaredName* sole_name(const Declaration& declaration) {
  if (!declaration.enumerators.empty()) return nullptr;
  if (declaration.type) return declaration.declarators.empty() ? &*declaration.type : nullptr;
  return declaration.declarators.size() == 1 ? declaration.declarators.data() : nullptr;
}

class Splitter {
 public:
  Splitter(Unit& unit, size_t begin, const OriginOf& origin_of)
      : unit_(unit), tokens_(unit, begin), reader_(tokens_, unit), locator_(unit), origin_of_(origin_of) {
    for (ScopeId id = 1; id < unit.scopes.size(); ++id) scope_ids_[{unit.scopes[id].parent, unit.scopes[id].name}] = id;
  }

  void run() { read_scope({Tokens::first(), tokens_.end()}, kGlobalScope, 0); }

 private:
  /// A piece whose members are still being read.
  struct OpenPiece {
    PieceId id = kNoPiece;
    MentionList list;
    std::vector<NameId> declared;
  };

  void read_scope(TokenRange range, ScopeId scope, Traits linkage) {
    for (TokenIndex i = range.begin; i < range.end;) {
      const TokenRange rest{i, range.end};
      const TokenIndex keyword = tokens_[i] == "inline"_w || tokens_[i] == "using"_w ? i + 1 : i;
      if (tokens_[i] == ";"_w) {
        ++i;
      } else if (tokens_[keyword] == "namespace"_w) {
        i = read_namespace(rest, scope, linkage);
      } else if (tokens_[i] == "extern"_w && tokens_[i + 1] == "<string>"_w && tokens_[i + 2] == "{"_w) {
        i = read_block({i, i + 3}, scope, tokens_.text(i + 1) == "\"C\"" ? trait::kCLinkage : 0, 0);
      } else {
        i = read_declaration(rest, scope, linkage);
      }
    }
  }

  TokenIndex read_block(TokenRange head, ScopeId inner, Traits linkage, Traits traits) {
    const TokenIndex close = tokens_.partner(head.end - 1);
    add_piece(head, Form::scope_open, traits, inner);
    read_scope({head.end, close}, inner, linkage);
    add_piece({close, close + 1}, Form::scope_close, 0, inner);
    return close + 1;
  }

  TokenIndex read_namespace(TokenRange range, ScopeId scope, Traits linkage) {
    Cursor cursor(tokens_, unit_, range);
    const bool is_directive = cursor.accept("using"_w);
    bool is_inline = cursor.accept("inline"_w);
    cursor.expect("namespace"_w);
    cursor.attributes();
    if (is_directive || cursor.peek(1) == "="_w) {
      NamespaceLink link{.scope = scope, .alias = is_directive ? kNoName : cursor.peek()};
      if (!is_directive) cursor.move_to(cursor.position() + 2);
      link.target = cursor.name().id;
      cursor.expect(";"_w);
      if (cursor.failed()) throw Unsliceable("a namespace alias or using-directive is malformed");
      unit_.links.push_back(link);
      const bool exists = (unit_.meanings[link.target] & meaning::kNamespace) != 0;
      if (exists) unit_.meanings[link.alias] |= meaning::kNamespace;
      add_piece({range.begin, cursor.position()}, Form::namespace_link, exists ? 0 : trait::kDangling, scope);
      return cursor.position();
    }
    const size_t known_scopes = unit_.scopes.size();
    do {
      is_inline |= cursor.accept("inline"_w);
      const NameId name = is_identifier(cursor.peek()) ? cursor.peek() : kNoName;
      if (name != kNoName) cursor.step();
      scope = enter_scope(scope, name, std::exchange(is_inline, false));
    } while (cursor.accept("::"_w));
    cursor.attributes();
    cursor.expect("{"_w);
    if (cursor.failed()) throw Unsliceable("a namespace is malformed");
    const Traits traits = unit_.scopes.size() > known_scopes ? trait::kFirstOpening : 0;
    return read_block({range.begin, cursor.position()}, scope, linkage, traits);
  }

  ScopeId enter_scope(ScopeId parent, NameId name, bool is_inline) {
    const auto [entry, is_new] = scope_ids_.try_emplace({parent, name}, unit_.scopes.size());
    if (is_new) {
      if (unit_.scopes.size() == kMaxNamespaces) throw Unsliceable(concat("over ", kMaxNamespaces, " namespaces"));
      unit_.scopes.push_back({.parent = parent, .name = name});
      unit_.meanings[name] |= meaning::kNamespace;
    }
    if (is_inline || name == kNoName) unit_.scopes[entry->second].is_inline = 1;
    return entry->second;
  }

  PieceId add_piece(TokenRange range, Form form, Traits traits, ScopeId scope) {
    Piece piece;
    piece.begin = tokens_.token(range.begin).begin;
    piece.end = tokens_.token(range.end - 1).end;
    piece.tokens = range.end - range.begin;
    piece.traits = traits;
    piece.scope = static_cast<uint16_t>(scope);
    piece.form = form;
    const Location location = locator_.at(piece.begin);
    piece.file = location.file;
    piece.origin = origin_of_(location.file < unit_.files.size() ? unit_.files[location.file] : "", location.line);
    for (const Pragma& pragma : tokens_.pragmas_before(range.begin, range.begin)) {
      if (pragma.kind != PragmaKind::lasting) piece.begin = std::min(piece.begin, pragma.span.begin);
      if (pragma.kind == PragmaKind::unknown) piece.traits |= trait::kRetained;
    }
    unit_.pieces.push_back(piece);
    return static_cast<PieceId>(unit_.pieces.size() - 1);
  }

  TokenIndex read_declaration(TokenRange range, ScopeId scope, Traits linkage) {
    const Declaration declaration = parse_declaration(tokens_, unit_, range, std::nullopt);
    const TokenIndex end = declaration.tokens.end;
    if (end == tokens_.end() && tokens_[end - 1] != ";"_w && declaration.form == Form::opaque) {
      throw Unsliceable("the text ends inside a declaration");
    }
    OpenPiece open{add_piece(declaration.tokens, declaration.form, declaration.traits | linkage, scope), {}, {}};
    const Guards guards = guards_.read(declaration);
    unit_.pieces[open.id].guards = append(unit_.name_lists, guards.names);
    if (guards.one_suffices && !guards.names.empty()) open.list.traits |= trait::kAnyGuard;
    scope_is_unknown_ = declaration.has(trait::kQualified) || declaration.form == Form::opaque;
    if (declaration.form == Form::opaque) open.list.mentions.push_back({.name = "<conversion template>"_w});
    note_declared_names(declaration, open);
    read_contents(declaration, open);
    for (const NameId name : open.list.introduced) {
      unit_.meanings[name] |= meaning::kType;
      open.declared.push_back(name);
    }
    if (has_unnamed_type(declaration)) open.list.traits |= trait::kUnnamedType;
    const bool is_explicit_class = declaration.form == Form::type && declaration.has(trait::kInstantiation);
    if (is_explicit_class && !declaration.has(trait::kExtern)) open.list.traits |= trait::kNeedsAllMembers;
    close_piece(std::move(open));
    return end;
  }

  /// In `typedef struct {...} name;` the name is the class's only one.
  bool names_its_class(const Declaration& declaration, const DeclaredName& name) const {
    return declaration.form == Form::alias && declaration.type && declaration.type->id == kNoName &&
           tokens_[name.token - 1] == "}"_w && tokens_[name.token + 1] == ";"_w;
  }

  bool has_unnamed_type(const Declaration& declaration) const {
    if (!declaration.type)
      return declaration.form == Form::alias && tokens_.spells(declaration.tokens, "{"_w) &&
             !declaration.has(trait::kTemplate);
    return declaration.type->id == kNoName &&
           (declaration.declarators.empty() || !names_its_class(declaration, declaration.declarators[0]));
  }

  void note_declared_names(const Declaration& declaration, OpenPiece& open) {
    const bool is_new = !declaration.has(trait::kQualified) && declaration.form != Form::using_declaration &&
                        declaration.form != Form::deduction_guide;
    const auto note = [&](NameId name, uint8_t meaning) {
      if (name == kNoName) return;
      open.declared.push_back(name);
      if (is_new) unit_.meanings[name] |= meaning;
    };
    for (const DeclaredName& name : declaration.declarators) {
      note(name.id, names_its_class(declaration, name) ? meaning::kType : meaning::kOther);
    }
    if (declaration.type) note(declaration.type->id, meaning::kType);
    for (const NameId name : declaration.enumerators) note(name, meaning::kOther);
    // A kept declaration brings the earlier ones of its name, with their defaults and attributes.
    if (!declaration.has(trait::kSpecialMember)) {
      const bool picks_overload =
          declaration.form == Form::function && declaration.has(trait::kSpecialization | trait::kInstantiation);
      const uint32_t use = Mention::kLookup | (picks_overload ? Mention::kEveryOverload : 0) |
                           (scope_is_unknown_ ? 0 : Mention::kNoMember);
      for (const NameId name : open.declared) {
        if (name != "operator"_w)
          open.list.mentions.push_back({.name = name, .qualifier = kNoName, .use = use & 0x1fU});
      }
    }
  }

  void close_piece(OpenPiece&& open) {
    Piece& piece = unit_.pieces[open.id];
    piece.traits |= open.list.traits;
    piece.declared = append(unit_.name_lists, open.declared);
    piece.mentions = append(unit_.mentions, std::move(open.list).finish(scope_is_unknown_));
  }

  /// Whether a bare name in it may be a member of a class other than those around it.
  bool sees_other_classes(const Declaration& declaration) const {
    if (declaration.has(trait::kQualified | trait::kFriend) || declaration.form == Form::opaque) return true;
    if (!declaration.class_body.empty())
      return tokens_.spells({declaration.tokens.begin, declaration.class_body.begin}, ":"_w);
    // A class that is defined in it, as in a function's body.
    bool after_key = false;
    for (TokenIndex i = declaration.tokens.begin; i < declaration.tokens.end; ++i) {
      const bool is_parameter = tokens_[i - 1] == "<"_w || tokens_[i - 1] == ","_w;
      after_key |= is_class_key(tokens_[i]) && !is_parameter;
      if (after_key && tokens_[i] == "{"_w) return true;
    }
    return false;
  }

  void read_contents(const Declaration& declaration, OpenPiece& open) {
    const size_t unknown_classes = sees_other_classes(declaration) ? 1 : 0;
    reader_.unknown_classes() += unknown_classes;
    const size_t mark = reader_.parameters().mark();
    const bool was_templated = std::exchange(in_template_, in_template_ || declaration.has(trait::kTemplate));
    const auto set_context = [&] {
      open.list.notes_instantiations = unit_.pieces[open.id].origin != Origin::main;
      open.list.is_templated = in_template_;
      open.list.only_names_types =
          declaration.class_body.empty() &&
          (declaration.form == Form::alias ||
           (declaration.form == Form::function && (in_template_ || !declaration.has(trait::kBody))));
    };
    set_context();
    for (const TemplateParameter& parameter : declaration.template_parameters) {
      // In `template <int A = N, int N = 1>` the first N is not the parameter, so a name in use stays visible.
      if ((unit_.meanings[parameter.name] & ~meaning::kTemplate) == 0) reader_.parameters().hide(parameter.name);
    }
    reader_.note_parameters(declaration);
    const DeclaredName* name = sole_name(declaration);
    const bool skips_name = name != nullptr && (declaration.has(trait::kOperator) ||
                                                (name->owner == kNoName && !declaration.has(trait::kFriend)));
    const TokenIndex declarator = skips_name ? name->token : kNoToken;
    TokenRange all = declaration.tokens;
    if (declaration.type && declaration.type->id != kNoName) {
      // Up to its base classes, the head of a class only names types.
      const TokenIndex head_end = std::max(declaration.type->token, declaration.type->arguments.end) + 1;
      open.list.only_names_types = true;
      reader_.read_outline({std::exchange(all.begin, head_end), head_end}, declarator, open.list);
      set_context();
    }
    const TokenRange inner = declaration.class_body.empty() ? declaration.function_body : declaration.class_body;
    if (inner.empty()) {
      reader_.read_outline(all, declarator, open.list);
    } else {
      reader_.read_outline({all.begin, inner.begin}, declarator, open.list);
      if (declaration.class_body.empty()) {
        reader_.read_body(declaration, open.list);
      } else {
        read_members(declaration, open);
      }
      set_context();
      reader_.read_outline({inner.end, all.end}, kNoToken, open.list);
    }
    reader_.parameters().restore(mark);
    reader_.unknown_classes() -= unknown_classes;
    in_template_ = was_templated;
  }

  std::vector<Declaration> parse_members(TokenRange body, NameId class_name) {
    std::vector<Declaration> members;
    for (TokenIndex i = body.begin; i < body.end;) {
      const NameId word = tokens_[i];
      if (word == ";"_w || word == ":"_w || (word >= "public"_w && word <= "private"_w)) {
        ++i;
        continue;
      }
      members.push_back(parse_declaration(tokens_, unit_, {i, body.end}, class_name));
      i = members.back().tokens.end;
    }
    return members;
  }

  void read_members(const Declaration& type, OpenPiece& owner) {
    const NameId class_name = type.type ? type.type->id : kNoName;
    const std::vector<Declaration> members = parse_members(type.class_body, class_name);
    guards_.note_class(type, members);
    const size_t mark = reader_.members().mark();
    const size_t names_mark = reader_.class_names().mark();
    // What an anonymous union declares is seen around it.
    const auto unknown_classes = static_cast<size_t>(std::ranges::count_if(members, [](const Declaration& member) {
      return member.type && member.type->id == kNoName && !member.class_body.empty();
    }));
    reader_.unknown_classes() += unknown_classes;
    for (const Declaration& member : members) {
      if (member.type) reader_.class_names().hide(member.type->id);
      for (const DeclaredName& name : member.declarators) reader_.class_names().hide(name.id);
      if (member.has(trait::kFriend | trait::kSpecialMember) || member.form == Form::deduction_guide) continue;
      for (const DeclaredName& name : member.declarators) reader_.members().hide(name.id);
    }
    for (const Declaration& member : members) {
      if (stands_alone(member, unit_.pieces[owner.id])) {
        read_member_piece(member, owner);
        continue;
      }
      // Spelling a member that stays keeps its overloads, its overriders and its definition outside the class.
      // All members of a built-in class stay, and only its virtual ones can have relatives elsewhere.
      const bool has_relatives = unit_.pieces[owner.id].origin > Origin::builtin || member.has(trait::kVirtual) ||
                                 (member.form == Form::function && !member.has(trait::kDefinition));
      if (const DeclaredName* name = sole_name(member); name != nullptr && has_relatives)
        owner.list.mentions.push_back({.name = name->id});
      owner.list.traits |= member.traits & (trait::kNoInline | trait::kRetained);
      if (member.form == Form::variable && member.has(trait::kStatic)) owner.list.traits |= trait::kStaticData;
      if (member.form == Form::opaque ||
          (member.has(trait::kTemplate) && member.has(trait::kOperator) && member.declarators[0].id == "operator"_w)) {
        owner.list.mentions.push_back({.name = "<conversion template>"_w});
      }
      if (defines_outside_friend(member, class_name)) {
        owner.declared.push_back(member.declarators[0].id);
        owner.list.traits |= trait::kDefinesFriend;
      }
      read_contents(member, owner);
    }
    reader_.members().restore(mark);
    reader_.class_names().restore(names_mark);
    reader_.unknown_classes() -= unknown_classes;
  }

  void read_member_piece(const Declaration& member, OpenPiece& owner) {
    OpenPiece open{add_piece(member.tokens, member.form, member.traits, unit_.pieces[owner.id].scope), {}, {}};
    unit_.pieces[open.id].parent = owner.id;
    unit_.pieces[owner.id].tokens -= unit_.pieces[open.id].tokens;
    open.declared.push_back(sole_name(member)->id);
    read_contents(member, open);
    owner.list.introduced.insert(owner.list.introduced.end(), open.list.introduced.begin(), open.list.introduced.end());
    // The class is what introduces them, through this member.
    if (!open.list.introduced.empty()) owner.list.mentions.push_back({.name = open.declared[0]});
    close_piece(std::move(open));
  }

  /// Whether a member affects nothing until its name is spelled: no layout, no vtable, no implicit call.
  bool stands_alone(const Declaration& member, const Piece& owner) const {
    constexpr Traits kImplicit = trait::kFriend | trait::kVirtual | trait::kOperator | trait::kSpecialMember |
                                 trait::kRetained | trait::kQualified | trait::kKernel;
    const DeclaredName* name = sole_name(member);
    const bool is_lenient = unit_.omits_host_code && owner.origin >= Origin::toolkit;
    if (is_lenient && name != nullptr && member.form == Form::function && is_host_function(member.traits, true))
      return true;
    if (owner.origin != Origin::toolkit && owner.origin != Origin::user && !is_lenient) return false;
    if (name == nullptr || !is_identifier(name->id) || member.has(kImplicit)) return false;
    for (const Pragma& pragma : tokens_.pragmas_before(member.tokens.begin, member.tokens.begin)) {
      if (pragma.kind == PragmaKind::unknown) return false;
    }
    if (member.form == Form::type) return !tokens_.spells(member.tokens, "friend"_w);
    if (member.form == Form::variable)
      return member.has(trait::kStatic) && member.has(trait::kConst) && (is_lenient || !owner.keeps_unused_variables());
    return member.form == Form::function || member.form == Form::alias;
  }

  /// A friend that takes no object of its class is reached through a declaration elsewhere, not through the class.
  bool defines_outside_friend(const Declaration& member, NameId class_name) {
    if (!member.has(trait::kFriend) || !member.has(trait::kDefinition) || member.form != Form::function) return false;
    for (TokenIndex i = member.parameters.begin; i < member.parameters.end; ++i) {
      // A template's friend exists only once the class is used, and often names it by an alias.
      const bool may_name_class =
          in_template_ && reader_.members().hides(tokens_[i]) && !is_type_keyword(tokens_[i - 1]);
      if (tokens_[i] == class_name || may_name_class) return false;
    }
    return true;
  }

  Unit& unit_;
  Tokens tokens_;
  MentionReader reader_;
  GuardReader guards_{tokens_, unit_};
  Locator locator_;
  const OriginOf& origin_of_;
  std::map<std::pair<ScopeId, NameId>, ScopeId> scope_ids_;
  bool scope_is_unknown_ = false;
  bool in_template_ = false;
};

}  // namespace

void split(Unit& unit, std::string_view preprocessed, const OriginOf& origin_of) {
  const size_t begin = unit.text.size();
  // The compiler knows these classes without a declaration. As classes, they can guard a specialization.
  for (const std::string& name : begin == 0 ? vector_type_names() : std::vector<std::string>()) {
    const NameId id = unit.intern(name);
    unit.meanings[id] |= meaning::kType;
  }
  unit.text.append(preprocessed).push_back('\n');
  Splitter(unit, begin, origin_of).run();
}

void add_name_expression(Unit& unit, std::string_view expression) {
  const auto begin = static_cast<uint32_t>(unit.text.size());
  unit.text.append(expression).push_back('\n');
  const Tokens tokens(unit, begin);
  MentionList list;
  MentionReader(tokens, unit).read_outline({Tokens::first(), tokens.end()}, kNoToken, list);
  Piece piece;
  piece.begin = begin;
  piece.end = begin + static_cast<uint32_t>(expression.size());
  piece.form = Form::name_expression;
  piece.mentions = append(unit.mentions, std::move(list).finish(false));
  unit.pieces.push_back(piece);
}

}  // namespace whittle::slice
