#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "slice/names.hpp"

// The slicer's model of a preprocessed translation unit. It is flat arrays of plain structs, so that a header index
// is stored and loaded with a few copies, and a main file is appended to it.

namespace whittle::slice {

inline constexpr size_t kMaxTextBytes = size_t{256} << 20U;
inline constexpr size_t kMaxNesting = 256;
inline constexpr size_t kMaxNamespaces = 4096;

/// The text is past a limit or is not made of whole declarations. Stock headers must serve.
struct Unsliceable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using PieceId = uint32_t;
using ScopeId = uint32_t;
inline constexpr PieceId kNoPiece = ~PieceId{0};
inline constexpr ScopeId kGlobalScope = 0;

enum class Origin : uint8_t {
  resident,  ///< The part of the built-in header that NVRTC reads whatever it is told.
  builtin,
  stand_in,  ///< Whittle's own, for a standard header.
  toolkit,
  user,
  main,
};

enum class Form : uint8_t {
  opaque,  ///< Not understood.
  function,
  variable,
  type,  ///< A class or an enumeration.
  alias,
  using_declaration,
  deduction_guide,
  assertion,
  namespace_link,  ///< A using-directive or a namespace alias.
  scope_open,      ///< `namespace n {` or `extern "C" {`.
  scope_close,
  name_expression,  ///< A name that the caller asked for. It has mentions but no text.
};

using Traits = uint32_t;
namespace trait {
inline constexpr Traits kTemplate = 1U << 0U;  ///< Has template parameters.
inline constexpr Traits kSpecialization = 1U << 1U;
inline constexpr Traits kInstantiation = 1U << 2U;  ///< An explicit one.
inline constexpr Traits kDefinition = 1U << 3U;     ///< Has a body or an initializer.
inline constexpr Traits kInline = 1U << 4U;
inline constexpr Traits kStatic = 1U << 5U;
inline constexpr Traits kExtern = 1U << 6U;
inline constexpr Traits kConst = 1U << 7U;
inline constexpr Traits kFriend = 1U << 8U;
inline constexpr Traits kVirtual = 1U << 9U;
inline constexpr Traits kCLinkage = 1U << 10U;
inline constexpr Traits kKernel = 1U << 11U;
inline constexpr Traits kDevice = 1U << 12U;     ///< __device__, __constant__, __shared__ or __managed__.
inline constexpr Traits kRetained = 1U << 13U;   ///< An attribute or pragma gives it an effect though unused.
inline constexpr Traits kQualified = 1U << 14U;  ///< Declares a member of another scope.
inline constexpr Traits kOperator = 1U << 15U;
inline constexpr Traits kSpecialMember = 1U << 16U;  ///< A constructor or destructor.
inline constexpr Traits kMaybeVariable = 1U << 17U;  ///< `T x(y);`, which only the meaning of y decides.
inline constexpr Traits kStaticLocal = 1U << 18U;
inline constexpr Traits kDefinesFriend = 1U << 19U;  ///< Holds the body of a function that is declared elsewhere.
inline constexpr Traits kFirstOpening = 1U << 20U;
inline constexpr Traits kNeedsAllMembers = 1U << 21U;  ///< Makes the compiler use members that nobody names.
inline constexpr Traits kNoInline = 1U << 22U;
inline constexpr Traits kStaticData = 1U << 23U;  ///< A class with a static data member that stays.
inline constexpr Traits kExplicit = 1U << 24U;
inline constexpr Traits kAnyGuard = 1U << 25U;  ///< One of its guards is enough.
inline constexpr Traits kHost = 1U << 26U;
inline constexpr Traits kConstexpr = 1U << 27U;
inline constexpr Traits kBody = 1U << 28U;
inline constexpr Traits kParameters = 1U << 29U;
inline constexpr Traits kDangling = 1U << 30U;  ///< Names a namespace that does not exist.
inline constexpr Traits kUnnamedType = 1U << 31U;
}  // namespace trait

/// Whether only the host can use a function with these traits. A constexpr one serves constant expressions, and a
/// template or member that is only declared may serve decltype.
constexpr bool is_host_function(Traits traits, bool is_member) {
  if ((traits & (trait::kDevice | trait::kKernel)) != 0) return false;
  if ((traits & trait::kHost) != 0) return true;
  if ((traits & trait::kConstexpr) != 0) return false;
  const bool is_defaulted = (traits & (trait::kDefinition | trait::kBody | trait::kVirtual)) == trait::kDefinition;
  const bool is_used_unnamed =
      (traits & (trait::kSpecialMember | trait::kOperator | trait::kVirtual | trait::kFriend)) != 0;
  return !is_defaulted &&
         ((traits & trait::kBody) != 0 || is_used_unnamed || (!is_member && (traits & trait::kTemplate) == 0));
}

/// A name that a piece spells, and how C++ looks it up there.
struct Mention {
  static constexpr uint32_t kLookup = 1U << 0U;  ///< Without it, the name is a member or a local.
  static constexpr uint32_t kByArguments = 1U << 1U;
  static constexpr uint32_t kEveryOverload = 1U << 2U;  ///< Not a plain call, so deduction rules no overload out.
  static constexpr uint32_t kAtOnce = 1U << 3U;         ///< Parsing the piece may instantiate what is named.
  static constexpr uint32_t kNoMember = 1U << 4U;       ///< No class is searched for it.
  static constexpr NameId kGlobal = "::"_w;
  static constexpr NameId kAnywhere = "*"_w;

  NameId name = kNoName;
  uint32_t qualifier : 27 = kNoName;  ///< The name before `::`, the last two namespaces, kGlobal or kAnywhere.
  uint32_t use : 5 = 0;

  bool is_looked_up() const { return (use & kLookup) != 0; }
  bool operator==(const Mention&) const = default;
  bool operator<(const Mention& other) const { return std::bit_cast<uint64_t>(*this) < std::bit_cast<uint64_t>(other); }
};

struct Range {
  uint32_t first = 0;
  uint32_t count = 0;
};

/// What the slicer keeps or drops as one: a declaration at namespace scope, or a class member inside such a one.
struct Piece {
  uint32_t begin = 0;  ///< Offsets in Unit::text. A class spans its members, which follow it in Unit::pieces.
  uint32_t end = 0;
  uint32_t tokens = 0;  ///< Without those of its member pieces.
  uint32_t file = 0;
  PieceId parent = kNoPiece;
  Traits traits = 0;
  Range declared;  ///< In Unit::name_lists.
  Range guards;    ///< In Unit::name_lists: types without which the piece can match nothing.
  Range mentions;
  uint16_t scope = kGlobalScope;
  Form form = Form::opaque;
  Origin origin = Origin::main;

  bool has(Traits any) const { return (traits & any) != 0; }
  /// NVRTC emits every variable, constants too. Only those in the toolkit's namespaces may go unnoticed.
  bool keeps_unused_variables() const {
    return origin >= Origin::user || (origin == Origin::toolkit && scope == kGlobalScope);
  }
  bool is_member() const { return parent != kNoPiece; }
};

struct Scope {
  ScopeId parent = kGlobalScope;
  NameId name = kNoName;
  uint32_t is_inline = 0;  ///< Unnamed namespaces count as inline: their parent sees their members.
};

/// `using namespace target` in `scope`, or with an alias, `namespace alias = target`.
struct NamespaceLink {
  ScopeId scope = kGlobalScope;
  NameId alias = kNoName;
  NameId target = kNoName;
};

/// From `offset` on, the text is line `line` of `file`.
struct LineMarker {
  uint32_t offset = 0;
  uint32_t file = 0;
  uint32_t line = 1;
};

/// A stretch of Unit::text.
struct TextSpan {
  uint32_t begin = 0;
  uint32_t end = 0;
};

/// What a name has been declared as, in any namespace.
namespace meaning {
inline constexpr uint8_t kType = 1U << 0U;
inline constexpr uint8_t kNamespace = 1U << 1U;
inline constexpr uint8_t kOther = 1U << 2U;
inline constexpr uint8_t kTemplate = 1U << 3U;  ///< Members count here too.
}  // namespace meaning

struct Unit {
  bool omits_host_code = false;  ///< Set it before splitting: then the host's member functions are pieces too.
  std::string text;
  NameTable names;
  std::vector<uint8_t> meanings;  ///< By NameId.
  std::vector<std::string> files;
  std::vector<LineMarker> markers;
  std::vector<TextSpan> lasting_pragmas;  ///< Those whose effect outlives the declaration that they stand in.
  std::vector<NameId> pragma_arguments;   ///< Names that the preprocessor left unexpanded in pragmas.
  std::vector<Scope> scopes{Scope{}};
  std::vector<NamespaceLink> links;
  std::vector<Piece> pieces;
  std::vector<NameId> name_lists;
  std::vector<Mention> mentions;

  NameId intern(std::string_view spelling) {
    const NameId id = names.intern(spelling);
    if (meanings.size() < names.size()) meanings.resize(2 * names.size());
    return id;
  }
  std::span<const NameId> list(Range range) const { return std::span(name_lists).subspan(range.first, range.count); }
  std::span<const Mention> mentions_of(const Piece& piece) const {
    return std::span(mentions).subspan(piece.mentions.first, piece.mentions.count);
  }
  /// The first name that the piece declares, or kNoName.
  NameId name_of(const Piece& piece) const {
    return piece.declared.count == 0 ? kNoName : name_lists[piece.declared.first];
  }
  std::string_view text_of(const Piece& piece) const {
    return std::string_view(text).substr(piece.begin, piece.end - piece.begin);
  }
  /// With its classes and namespaces, apart from inline and unnamed ones.
  std::string qualified_name(const Piece& piece) const;

  friend void fields(auto& archive, Unit& u) {
    archive(u.omits_host_code, u.text, u.names, u.meanings, u.files, u.markers, u.lasting_pragmas, u.pragma_arguments,
            u.scopes, u.links, u.pieces, u.name_lists, u.mentions);
  }
};

struct Location {
  uint32_t file = 0;
  uint32_t line = 1;
  uint32_t column = 0;  ///< From 0.
};

/// Finds the file and line of offsets in a unit's text, in linear time over all when they ascend.
class Locator {
 public:
  explicit Locator(const Unit& unit) : unit_(unit) {}
  Location at(uint32_t offset);

 private:
  const Unit& unit_;
  size_t next_marker_ = 0;
  uint32_t offset_ = 0;
  uint32_t line_start_ = 0;
  Location location_;
};

}  // namespace whittle::slice
