#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "slice/syntax/source_text.hpp"
#include "slice/syntax/traits.hpp"

// This is the slicer's model of a preprocessed translation unit. It is made of flat arrays of plain structs, so that a
// header index is stored and loaded with a few copies, and a main file can be appended to it.

namespace whittle::slice {

inline constexpr size_t kMaxNamespaces = 4096;

using PieceId = uint32_t;
using ScopeId = uint32_t;
inline constexpr PieceId kNoPiece = ~PieceId{0};
inline constexpr ScopeId kGlobalScope = 0;

/// Says whose code a piece is.
enum class Origin : uint8_t {
  unskippable,  ///< NVRTC reads this part of its built-in header whatever it is told.
  builtin,
  stand_in,  ///< Whittle supplied it in place of a standard header.
  standard,  ///< It is in one of the host's standard headers.
  toolkit,
  user,
  main,
};

/// Says what can stand in for a piece's body. emit/wires.hpp shows each kind.
enum class Wire : uint32_t {
  none,
  declaration,      ///< The function is declared inline and never defined.
  assert_on_type,   ///< A static_assert depends on Piece::dependent_name, which is a type,
  assert_on_value,  ///< or a value,
  assert_on_pack,   ///< or a pack.
};

/// A name that a piece spells, and how C++ looks it up there.
struct Mention {
  static constexpr uint32_t kLookup = 1U << 0U;       ///< Namespaces are searched. Nothing nearer surely hides it.
  static constexpr uint32_t kByArguments = 1U << 1U;  ///< So are the namespaces of a call's arguments.
  static constexpr uint32_t kMember = 1U << 2U;       ///< Classes are searched.
  /// It names a template whose arguments may be deduced, or it spells the name of an operator out.
  static constexpr uint32_t kBare = 1U << 3U;
  /// As a qualifier, this stands for every namespace.
  static constexpr NameId kAnywhere = "*"_w;
  /// As a bare name, this stands for every class template. `C(1)` deduces the arguments of whichever one the template
  /// template parameter C was bound to, and deduction binds it from a `Box<char>` without a bare `Box` anywhere.
  static constexpr NameId kAnyTemplate = "template"_w;

  NameId name = kNoName;
  /// This is the name before `::`, the last two namespaces joined, kGlobalQualifier or kAnywhere.
  uint32_t qualifier : 28 = kNoName;
  uint32_t use : 4 = 0;

  static Mention of(NameId name, uint32_t use, NameId qualifier = kNoName) {
    return {.name = name, .qualifier = qualifier & 0xfffffffU, .use = use & 0xfU};
  }
  bool has(uint32_t any) const { return (use & any) != 0; }
  bool operator==(const Mention&) const = default;
  bool operator<(const Mention& other) const { return std::bit_cast<uint64_t>(*this) < std::bit_cast<uint64_t>(other); }
};

struct Range {
  uint32_t first = 0;
  uint32_t count = 0;
};

/// Adds `values` to `pool`, and returns where they are.
template <class T>
Range append(std::vector<T>& pool, const std::vector<T>& values) {
  const Range range{static_cast<uint32_t>(pool.size()), static_cast<uint32_t>(values.size())};
  pool.insert(pool.end(), values.begin(), values.end());
  return range;
}

/// The slicer keeps or drops a piece as one. It is a declaration at namespace scope, or a member of a class.
/// Its head is what lookup, deduction and overload resolution see. The rest is its body, which a wire can replace.
struct Piece {
  Traits traits = 0;
  uint32_t begin = 0;  ///< These are offsets in Unit::text. A class spans its members, which follow it in Unit::pieces.
  uint32_t end = 0;
  uint32_t specifiers = 0;  ///< The template headers and leading attributes end at this offset.
  TextSpan body;
  Location name_location;
  uint32_t head_tokens = 0;
  uint32_t body_tokens = 0;  ///< A class does not count those of its members.
  PieceId parent = kNoPiece;
  Range declared;  ///< This is in Unit::name_lists.
  Range classes;   ///< This is in Unit::name_lists, and symbols/related_classes.hpp says what it lists.
  Range operands;  ///< This is in Unit::name_lists. The piece is unlikely to be used without these classes.
  Range head_mentions;
  Range body_mentions;
  Wire wire = Wire::none;
  NameId dependent_name = kNoName;
  uint16_t scope = kGlobalScope;
  Form form = Form::opaque;
  Origin origin = Origin::main;

  bool has(Traits any) const { return (traits & any) != 0; }
  bool is_member() const { return parent != kNoPiece; }
  bool is_declaration() const { return form != Form::scope_open && form != Form::scope_close; }
  bool is_users() const { return origin >= Origin::user; }
  /// Tells whether it declares its names in its own namespace, where ordinary lookup finds them.
  bool is_in_namespace() const { return !is_member() && !has(trait::kQualified); }
  /// Tells whether it is a specialization of a class template or a variable template.
  bool is_matched_by_arguments() const { return has(trait::kSpecialization) && form != Form::function; }
  /// The promise of equal code lets such a variable be absent if it is unused. A variable template that is only
  /// declared counts too, since it serves to compute a type, as libcu++'s declval does.
  bool is_plain_constant() const {
    const bool has_no_value = has(trait::kTemplate) && has(trait::kExtern) && !has(trait::kDefinition);
    return (has(trait::kConst) || has_no_value) && !has(trait::kDevice);
  }
};

struct Scope {
  ScopeId parent = kGlobalScope;
  NameId name = kNoName;
  uint32_t is_inline = 0;

  /// Tells whether its parent sees its members.
  bool is_transparent() const { return is_inline != 0 || name == kNoName; }
};

/// This is `using namespace target` in `scope`, or, with an alias, `namespace alias = target`.
struct NamespaceLink {
  ScopeId scope = kGlobalScope;
  NameId alias = kNoName;
  NameId target = kNoName;
};

struct Unit : SourceText {
  bool is_for_nvcc = false;  ///< If this is set before splitting, even the main file's classes may lose members.
  bool emits_static_locals = false;  ///< Before 12.4, NVRTC emits the static variables of unused functions too.
  std::vector<Scope> scopes{Scope{}};
  std::vector<NamespaceLink> links;
  std::vector<Piece> pieces;
  std::vector<NameId> name_lists;
  std::vector<Mention> mentions;

  std::span<const NameId> list(Range range) const { return std::span(name_lists).subspan(range.first, range.count); }
  std::span<const Mention> mentions_in(Range range) const {
    return std::span(mentions).subspan(range.first, range.count);
  }
  /// Returns the mentions of the head, followed by those of the body.
  std::span<const Mention> mentions_of(const Piece& piece) const {
    return mentions_in({piece.head_mentions.first, piece.head_mentions.count + piece.body_mentions.count});
  }
  /// Returns the first name that the piece declares, or kNoName.
  NameId name_of(const Piece& piece) const {
    return piece.declared.count == 0 ? kNoName : name_lists[piece.declared.first];
  }
  using SourceText::text_of;
  std::string_view text_of(const Piece& piece) const { return text_of(TextSpan{piece.begin, piece.end}); }
  /// Returns the name with its classes and namespaces, apart from inline and unnamed ones.
  std::string qualified_name(const Piece& piece) const;
  /// Returns a copy to which `bytes` of ordinary text can be added without moving its large arrays again.
  Unit copy_with_room(size_t bytes) const;
  /// Returns the offset at which the last header ends. No header can name what the main file declares after it.
  uint32_t end_of_headers() const;
  /// Returns the first piece after `id` that is not inside it.
  PieceId after(PieceId id) const;

  friend void fields(auto& archive, Unit& u) {
    archive(u.is_for_nvcc, u.emits_static_locals, u.text, u.names, u.meanings, u.files, u.markers, u.lasting_pragmas,
            u.pragma_arguments, u.scopes, u.links, u.pieces, u.name_lists, u.mentions);
  }
};

}  // namespace whittle::slice
