#include "slice/symbols/splitter.hpp"

#include <map>
#include <utility>

#include "slice/symbols/declaration_reader.hpp"
#include "slice/syntax/cursor.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

/// Walks through the namespaces of a text, and hands each declaration in them to a DeclarationReader.
class Splitter {
 public:
  Splitter(Unit& unit, size_t begin, const OriginOf& origin_of)
      : unit_(unit), tokens_(unit, begin), reader_(tokens_, unit, origin_of) {
    for (ScopeId id = 1; id < unit.scopes.size(); ++id) scope_ids_[{unit.scopes[id].parent, unit.scopes[id].name}] = id;
  }

  void run() { read_scope({Tokens::first(), tokens_.end()}, kGlobalScope, 0); }

 private:
  void read_scope(TokenRange range, ScopeId scope, Traits linkage) {
    for (TokenIndex i = range.begin; i < range.end;) {
      const TokenRange rest{i, range.end};
      Cursor cursor(tokens_, unit_, rest);
      const Traits inner_linkage = read_prefixes(cursor, linkage);
      if (tokens_[i] == ";"_w) {
        ++i;
      } else if (cursor.peek(cursor.peek() == "inline"_w || cursor.peek() == "using"_w ? 1 : 0) == "namespace"_w) {
        i = read_namespace(i, cursor, scope, inner_linkage);
      } else if (cursor.position() != i && cursor.accept("{"_w)) {
        i = read_block({i, cursor.position()}, scope, inner_linkage, 0);
      } else {
        i = read_declaration(rest, scope, linkage);
      }
    }
  }

  /// Steps over attributes and `extern "C"`, and returns the linkage that holds after them.
  Traits read_prefixes(Cursor& cursor, Traits linkage) const {
    for (cursor.attributes(); cursor.peek() == "extern"_w && cursor.peek(1) == "<string>"_w; cursor.attributes()) {
      linkage = linkage_named(tokens_.text(cursor.position() + 1));
      cursor.move_to(cursor.position() + 2);
    }
    return linkage;
  }

  TokenIndex read_block(TokenRange head, ScopeId inner, Traits linkage, Traits traits) {
    const TokenIndex close = tokens_.partner(head.end - 1);
    reader_.add_piece(head, Form::scope_open, traits, inner);
    read_scope({head.end, close}, inner, linkage);
    reader_.add_piece({close, close + 1}, Form::scope_close, 0, inner);
    return close + 1;
  }

  TokenIndex read_namespace(TokenIndex begin, Cursor cursor, ScopeId scope, Traits linkage) {
    const bool is_directive = cursor.accept("using"_w);
    bool is_inline = cursor.accept("inline"_w);
    cursor.expect("namespace"_w);
    cursor.attributes();
    if (is_directive || cursor.peek(1) == "="_w) {
      NamespaceLink link{.scope = scope, .alias = is_directive ? kNoName : cursor.peek()};
      if (!is_directive) cursor.move_to(cursor.position() + 2);
      link.target = cursor.name().id;
      cursor.attributes();
      cursor.expect(";"_w);
      if (cursor.failed()) throw Unsliceable("a namespace alias or using-directive is malformed");
      // GCC's attribute `strong` changes where argument-dependent lookup searches.
      const TokenRange all{begin, cursor.position()};
      if (tokens_.spells(all, "__attribute__"_w) || tokens_.spells(all, "["_w))
        throw Unsliceable("a using-directive has an attribute");
      unit_.links.push_back(link);
      const bool exists = (unit_.meanings[link.target] & meaning::kNamespace) != 0;
      if (exists) unit_.meanings[link.alias] |= meaning::kNamespace;
      reader_.add_piece({begin, cursor.position()}, Form::namespace_link, exists ? 0 : trait::kDangling, scope);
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
    return read_block({begin, cursor.position()}, scope, linkage, traits);
  }

  ScopeId enter_scope(ScopeId parent, NameId name, bool is_inline) {
    const auto [entry, is_new] = scope_ids_.try_emplace({parent, name}, unit_.scopes.size());
    if (is_new) entry->second = find_in_inline_namespaces(parent, name).value_or(entry->second);
    if (entry->second == unit_.scopes.size()) {
      if (unit_.scopes.size() == kMaxNamespaces) throw Unsliceable(concat("over ", kMaxNamespaces, " namespaces"));
      unit_.scopes.push_back({.parent = parent, .name = name});
      unit_.meanings[name] |= meaning::kNamespace;
    }
    if (is_inline) unit_.scopes[entry->second].is_inline = 1;
    return entry->second;
  }

  /// `namespace lib { namespace detail {` reopens lib::v1::detail if v1 is inline.
  std::optional<ScopeId> find_in_inline_namespaces(ScopeId parent, NameId name) const {
    if (name == kNoName || (unit_.meanings[name] & meaning::kNamespace) == 0) return std::nullopt;
    // A namespace always comes after its parent.
    std::vector<bool> is_searched(unit_.scopes.size());
    is_searched[parent] = true;
    for (ScopeId id = parent + 1; id < unit_.scopes.size(); ++id) {
      const Scope& scope = unit_.scopes[id];
      if (!is_searched[scope.parent]) continue;
      if (scope.name == name) return id;
      is_searched[id] = scope.is_inline != 0;
    }
    return std::nullopt;
  }

  TokenIndex read_declaration(TokenRange range, ScopeId scope, Traits linkage) {
    const Declaration declaration = parse_declaration(tokens_, unit_, range, std::nullopt);
    const TokenIndex end = declaration.tokens.end;
    if (declaration.form == Form::opaque) {
      if (end == tokens_.end() && tokens_[end - 1] != ";"_w) throw Unsliceable("the text ends inside a declaration");
      if (tokens_.spells(declaration.tokens, "namespace"_w))
        throw Unsliceable("a declaration that cannot be read may change where other names are sought");
    }
    reader_.add_declaration(declaration, scope, linkage);
    return end;
  }

  Unit& unit_;
  Tokens tokens_;
  DeclarationReader reader_;
  std::map<std::pair<ScopeId, NameId>, ScopeId> scope_ids_;
};

}  // namespace

void add_pieces(Unit& unit, std::string_view preprocessed, const OriginOf& origin_of) {
  const size_t begin = unit.text.size();
  // These classes exist in every slice, so nothing may conclude that they are absent.
  for (const std::string& name : begin == 0 ? predeclared_class_names() : std::vector<std::string>()) {
    const NameId id = unit.intern(name);
    unit.meanings[id] |= meaning::kOther | meaning::kCompoundType;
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
  piece.head_mentions = append(unit.mentions, std::move(list).finish(false));
  unit.pieces.push_back(piece);
}

}  // namespace whittle::slice
