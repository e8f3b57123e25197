#pragma once

#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace whittle::slice {

/// A spelling, as a small number.
using NameId = uint32_t;

// The spellings that the slicer tests for. Their place here is their NameId, and the groups are ranges.
// Only words that NVRTC takes as keywords may be listed as keywords, or a declaration with such a name would go
// unnoticed. NVRTC takes most of GCC's keywords, such as `typeof`, as plain names.
// clang-format off
inline constexpr std::string_view kWords[] = {  // NOLINT(*-c-arrays): counted by the compiler
    "", "<literal>", "<string>", "<punctuator>",
    "(", ")", "[", "]", "{", "}", ";", ":", "::", ".", "...", "<<<", "=", "->",
    // Operators that a function outside a class can overload, and then the names of those functions in the same order.
    "<", ">", "<=", ">=", "<=>", "==", "!=", ",", "*", "&", "&&", "||", "~", "!", "+", "-", "/", "%", "^", "|", "++",
    "--", "->*", "<<", ">>", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=",
    "operator<", "operator>", "operator<=", "operator>=", "operator<=>", "operator==", "operator!=", "operator,",
    "operator*", "operator&", "operator&&", "operator||", "operator~", "operator!", "operator+", "operator-",
    "operator/", "operator%", "operator^", "operator|", "operator++", "operator--", "operator->*", "operator<<",
    "operator>>", "operator+=", "operator-=", "operator*=", "operator/=", "operator%=", "operator^=", "operator&=",
    "operator|=", "operator<<=", "operator>>=",
    "operator()",
    // Keywords that name a type.
    "void", "bool", "char", "char8_t", "char16_t", "char32_t", "wchar_t", "short", "int", "long", "signed", "unsigned",
    "float", "double", "__int128", "auto",
    // Qualifiers.
    "const", "volatile", "__restrict", "__restrict__",
    // Other specifiers.
    "static", "extern", "inline", "__inline", "__inline__", "constexpr", "consteval", "constinit", "typedef", "friend",
    "virtual", "explicit", "mutable", "register", "thread_local", "typename",
    // Keywords that take a parenthesised attribute.
    "__attribute__", "__attribute", "alignas", "asm",
    // Keywords that take template arguments.
    "template", "static_cast", "const_cast", "dynamic_cast", "reinterpret_cast",
    "class", "struct", "union", "enum",
    "decltype", "namespace", "using", "operator", "static_assert", "noexcept", "throw", "try", "catch", "public",
    "protected", "private", "new", "delete", "sizeof", "alignof", "__alignof__", "typeid", "this", "true", "false",
    "nullptr", "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "goto", "return",
    // Operators that are spelled as words. The tokenizer replaces each with its symbol.
    "and", "or", "not", "xor", "bitand", "bitor", "compl", "and_eq", "or_eq", "xor_eq", "not_eq",
    // Identifiers from here on. These keywords of C++20 are read as names in every standard.
    "requires", "concept", "co_await", "co_yield", "co_return", "final", "override",
    "cudaRoundMode", "dim3", "std", "__builtin_source_location", "__builtin_LINE", "__builtin_COLUMN",
    // Templates that the compiler knows without a declaration.
    "__make_integer_seq", "__type_pack_element", "initializer_list",
};
// clang-format on

consteval NameId operator""_w(const char* text, size_t size) {
  NameId id = 0;
  while (kWords[id] != std::string_view(text, size)) ++id;  // Runs off the end, so does not compile, for other words.
  return id;
}

inline constexpr NameId kNoName = ""_w;
/// This stands for the qualifier of a name that starts with `::`.
inline constexpr NameId kGlobalQualifier = "::"_w;

constexpr bool is_overloadable(NameId token) { return token >= "<"_w && token <= ">>="_w; }
/// Returns "operator+" for "+", and so on for each token that is_overloadable.
constexpr NameId function_for(NameId token) { return token - "<"_w + "operator<"_w; }
static_assert(function_for(">>="_w) == "operator>>="_w);
constexpr bool is_operator_function(NameId id) { return id >= "operator<"_w && id <= "operator>>="_w; }
constexpr bool is_worded_operator(NameId id) { return id >= "and"_w && id <= "not_eq"_w; }
constexpr bool is_type_keyword(NameId id) { return id >= "void"_w && id <= "auto"_w; }
constexpr bool is_qualifier(NameId id) { return id >= "const"_w && id <= "__restrict__"_w; }
constexpr bool is_specifier(NameId id) { return id >= "const"_w && id <= "typename"_w; }
constexpr bool is_attribute_keyword(NameId id) { return id >= "__attribute__"_w && id <= "asm"_w; }
constexpr bool takes_template_arguments(NameId id) { return id >= "template"_w && id <= "reinterpret_cast"_w; }
constexpr bool is_class_key(NameId id) { return id >= "class"_w && id <= "enum"_w; }
constexpr bool is_identifier(NameId id) { return id >= "requires"_w; }
constexpr bool is_builtin_template(NameId id) { return id >= "__make_integer_seq"_w && id <= "initializer_list"_w; }
constexpr bool opens_group(NameId id) { return id == "("_w || id == "["_w || id == "{"_w; }
constexpr bool closes_group(NameId id) { return id == ")"_w || id == "]"_w || id == "}"_w; }

/// FNV-1a. Stored tables depend on it, and std::hash may differ between builds.
uint32_t hash_of(std::string_view spelling);

/// Gives each spelling one NameId. It is three flat arrays, so a stored one loads without rehashing.
class NameTable {
 public:
  NameTable() : NameTable(std::numeric_limits<int>::max()) {}
  /// The keywords that came after the C++ standard of `year` are identifiers in this table.
  explicit NameTable(int year);

  NameId intern(std::string_view spelling);
  /// kNoName where the spelling was never interned.
  NameId find(std::string_view spelling) const { return slots_[slot_of(spelling)]; }
  /// Valid until the next intern().
  std::string_view spelling(NameId id) const { return {pool_.data() + starts_[id], starts_[id + 1] - starts_[id]}; }
  size_t size() const { return starts_.size() - 1; }

  friend void fields(auto& archive, NameTable& table) { archive(table.pool_, table.starts_, table.slots_); }

 private:
  size_t slot_of(std::string_view spelling) const;

  std::string pool_;
  std::vector<uint32_t> starts_;
  std::vector<NameId> slots_;
};

}  // namespace whittle::slice
