#include "slice/directives/gnu_syntax.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "slice/syntax/lexer.hpp"
#include "slice/syntax/names.hpp"
#include "support/text.hpp"

namespace whittle::slice {
namespace {

constexpr std::string_view kRenamedSuffix = "__nvcc";
constexpr std::string_view kCounter = "__COUNTER__";
/// NVRTC would ignore the attribute vector_size and give the type another size, so an error takes its place.
constexpr std::string_view kNoVectorSize = "aligned(NVRTC_has_no_vector_size_attribute), aligned";
/// This bounds each search for the end of a construct, in tokens.
constexpr size_t kLongestConstruct = 256;

/// headers_minimal/nvcc/nvrtc_math.h says why these are renamed.
bool is_renamed(std::string_view name) {
  return name == "pow" || name == "isnan" || name == "isinf" || name == "isfinite" || name == "signbit";
}

/// nvcc leaves these pragmas to the host's compiler, while NVRTC would warn of each.
bool is_for_other_tools(std::string_view pragma) {
  constexpr std::array<std::string_view, 8> kOwners{"GCC",     "clang",  "ide",       "omp",
                                                    "warning", "region", "endregion", "mark"};
  return std::ranges::count(kOwners, pragma) != 0;
}

const std::unordered_map<std::string_view, std::string_view>& respellings() {
  static const auto* const words = new std::unordered_map<std::string_view, std::string_view>{
      {"__extension__", ""},
      {"__inline", "inline"},
      {"__signed", "signed"},
      {"__signed__", "signed"},
      {"__volatile", "volatile"},
      {"__const", "const"},
      {"__alignof", "alignof"},
      {"__class_type_info", "__host_class_type_info"},  // The compiler reserves this name.
      {"__thread", "thread_local"},
      {"__real__", "*"},
      {"__imag__", "!"},
      {"__vector_size__", kNoVectorSize}};
  return *words;
}

class GnuLowering {
 public:
  explicit GnuLowering(std::string_view text) : text_(text) {
    Lexer lexer(text);
    for (Lexeme word = lexer.next(); !word.at_end(); word = lexer.next()) {
      if (word.starts_directive()) {
        read_directive(word, lexer.rest_of_line());
      } else if (!is_in_nvrtcs_text_) {
        words_.push_back(word.text);
      }
    }
    lower_words();
  }

  std::string result() && {
    std::string lowered;
    lowered.reserve(text_.size() + text_.size() / 64);
    size_t copied = 0;
    for (const auto& [offset, edit] : edits_) {
      if (offset < copied) continue;
      lowered.append(text_, copied, offset - copied).append(edit.new_text);
      // Padding keeps the columns of the rest of the line where it can.
      if (edit.new_text.size() < edit.old_size) lowered.append(edit.old_size - edit.new_text.size(), ' ');
      copied = offset + edit.old_size;
    }
    return lowered.append(text_, copied);
  }

 private:
  struct Edit {
    size_t old_size;
    std::string new_text;
  };

  struct LineMarker {
    size_t first_word = 0;
    std::string_view file{};
    std::string_view line{};  ///< This points into the text.
  };

  void read_directive(Lexeme hash, const std::vector<Lexeme>& rest) {
    if (rest.size() >= 2 && rest[0].text == "pragma" && is_for_other_tools(rest[1].text))
      edits_.emplace(offset_of(hash.text),
                     Edit{offset_of(rest.back().text) + rest.back().text.size() - offset_of(hash.text), ""});
    if (rest.size() < 2 || rest[0].text != "line") return;
    const std::string_view file = rest.size() > 2 ? rest[2].text : markers_.back().file;
    is_in_nvrtcs_text_ = file == R"("__nv_nvrtc_builtin_header.h")" || file == R"("whittle/nvcc/nvrtc_math.h")";
    markers_.push_back({words_.size(), file, rest[1].text});
  }

  size_t offset_of(std::string_view word) const { return static_cast<size_t>(word.begin() - text_.begin()); }
  std::string_view at(size_t i) const { return i < words_.size() ? words_[i] : std::string_view(); }
  void replace(size_t i, std::string text) {
    edits_.emplace(offset_of(words_[i]), Edit{words_[i].size(), std::move(text)});
  }
  void erase(size_t first, size_t last) {
    for (size_t i = first; i <= last && i < words_.size(); ++i) replace(i, "");
  }

  /// Returns the position of the parenthesis that closes the one at `opening`.
  size_t closing(size_t opening) const {
    int depth = 0;
    for (size_t i = opening; i < opening + kLongestConstruct; ++i) {
      depth += static_cast<int>(at(i) == "(") - static_cast<int>(at(i) == ")");
      if (depth == 0) return i;
    }
    return opening;
  }

  void lower_words() {
    size_t marker = 0;
    bool is_in_new = false;
    size_t attribute_end = 0;
    std::vector<size_t> open_braces;
    for (size_t i = 0; i < words_.size(); ++i) {
      while (marker + 1 < markers_.size() && markers_[marker + 1].first_word <= i) {
        const std::string_view file = markers_[++marker].file;
        is_in_new = file.ends_with("/new\"") && contains(file, "/c++/");
      }
      const std::string_view word = words_[i];
      if (is_renamed(word)) replace(i, concat(word, kRenamedSuffix));
      if (is_in_new && word == "operator") rename_allocation_function(i);
      if (redeclares_builtin(i, is_in_new)) replace(i, concat("__host_", word));
      if (word == "[" && at(i + 1) == "[") lower_standard_attributes(i);
      if (word == "{" && at(i - 1) == ")" && at(i - 3) == "(") lower_compound_literal(i - 3);
      if (word.size() > kCounter.size() && word.ends_with(kCounter)) number_by_position(i, markers_[marker]);
      if (word == "{") open_braces.push_back(i);
      if (word == "}" && !open_braces.empty()) {
        if (at(i + 1) == "__attribute__") move_layout_attributes(open_braces.back(), i);
        open_braces.pop_back();
      }
      if (word == "register") erase(i, i);
      // To GCC, a macro that follows a literal directly is no suffix.
      if (word == R"("C"__global__)") replace(i, R"("C" __attribute__((global)))");
      if (word == "friend") lower_friend(i);
      // The compiler reserves this class too, unless it is told that the library means to declare it.
      if (word == "class" && at(i + 1) == "type_info" && (at(i - 1) == "{" || at(i - 1) == ";"))
        replace(i, "\n#pragma define_type_info\nclass");
      if (word == "vector_size" && i < attribute_end) replace(i, std::string(kNoVectorSize));
      if (!word.starts_with('_')) continue;
      if (const auto respelling = respellings().find(word); respelling != respellings().end()) {
        replace(i, std::string(respelling->second));
      } else if (word == "__attribute__" && i < attribute_end) {
        unwrap_attribute(i);
      } else if (word == "__attribute__") {
        attribute_end = closing(i + 1);
        // This is all over the host's headers, and means nothing to a module.
        if (at(i + 3) == "__visibility__" && attribute_end == i + 8) erase(i, attribute_end);
      } else if (word == "__asm" || word == "__asm__") {
        erase_assembler_label(i);
        replace(i, "asm");
      } else if (word == "_Complex" || word == "__complex__") {
        lower_complex(i);
      } else if (word == "__integer_pack") {
        lower_integer_pack(i);
      }
    }
  }

  /// NVRTC's built-in header has these, in a form that the host's declarations would clash with.
  bool redeclares_builtin(size_t i, bool is_in_new) const {
    const std::string_view word = words_[i];
    if (word == "memcpy" || word == "memset") return at(i - 3) == "extern" && at(i - 1) == "*";
    return word == "clock" ? at(i - 2) == "extern" : is_in_new && word == "align_val_t" && at(i - 1) == "class";
  }

  /// The same holds for these.
  void rename_allocation_function(size_t i) {
    if (at(i + 1) != "new" && at(i + 1) != "delete") return;
    const bool is_for_arrays = at(i + 2) == "[";
    replace(i, concat("__host_", at(i + 1), is_for_arrays ? "_array" : ""));
    erase(i + 1, i + (is_for_arrays ? 3 : 1));
  }

  /// NVRTC defines __noinline__ as a whole attribute, and the host's headers use it as the name of one.
  void unwrap_attribute(size_t i) {
    const size_t end = closing(i + 1);
    erase(i, i + 2);
    erase(end - 1, end);
  }

  /// A label follows a declarator. An assembler statement follows a parenthesis only after `if` and its like, and is
  /// then left alone because it has an operand or a space.
  void erase_assembler_label(size_t i) {
    const std::string_view previous = at(i - 1);
    if (at(i + 1) != "(" || (previous != ")" && previous != "noexcept")) return;
    const size_t end = closing(i + 1);
    const auto is_part_of_symbol = [](std::string_view word) {
      return word.starts_with('"') && word.find_first_of(" ;") == std::string_view::npos;
    };
    const auto first = words_.begin() + static_cast<ptrdiff_t>(i + 2);
    if (end > i + 2 && std::all_of(first, words_.begin() + static_cast<ptrdiff_t>(end), is_part_of_symbol))
      erase(i, end);
  }

  /// NVRTC ignores `[[gnu::packed]]` and other attributes that change a layout, but knows GCC's own spelling of them.
  void lower_standard_attributes(size_t opening) {
    size_t end = opening + 2;
    while (end < opening + kLongestConstruct && (at(end) != "]" || at(end + 1) != "]")) ++end;
    if (at(end) != "]") return;
    std::string added;
    for (size_t i = opening + 2; i < end; ++i) {
      // The standard library uses this spelling, and asks first whether the attribute exists.
      if (at(i) == "__no_unique_address__") replace(i, "no_unique_address");
      if (at(i) == "no_unique_address") added += " alignas(::__whittle::no_unique_address_needs_cxx20)";
      const bool is_gnus = (at(i) == "gnu" || at(i) == "__gnu__") && at(i + 1) == "::";
      const auto is_named = [name = at(i + 2)](std::string_view word) { return contains(name, word); };
      constexpr std::array<std::string_view, 4> kLayoutAttributes{"packed", "aligned", "mode", "vector_size"};
      if (!is_gnus || is_named("assume") || std::ranges::none_of(kLayoutAttributes, is_named)) continue;
      const size_t last = at(i + 3) == "(" ? closing(i + 3) : i + 2;
      added += " __attribute__((";
      for (size_t j = i + 2; j <= last; ++j)
        added += concat(j == i + 2 && is_named("vector") ? kNoVectorSize : at(j), " ");
      added += "))";
      erase(i, last);
    }
    if (!added.empty()) replace(end + 1, "]" + added);
  }

  /// Turns `(T){1, 2}` into `T{1, 2}`, where only an expression can stand.
  void lower_compound_literal(size_t opening) {
    constexpr std::array<std::string_view, 6> kBefore{"return", "=", "(", ",", "?", ":"};
    if (std::ranges::count(kBefore, at(opening - 1)) == 0 || at(opening - 2) == "operator") return;
    erase(opening, opening);
    erase(opening + 2, opening + 2);
  }

  /// NVRTC has no __COUNTER__. Pasted to a name it serves only to make that unique, as its position does too.
  void number_by_position(size_t i, const LineMarker& marker) {
    if (marker.line.empty()) return;
    if (offset_of(marker.line) > counted_to_) lines_counted_ = 0;
    const size_t from = std::max(offset_of(marker.line), counted_to_);
    counted_to_ = offset_of(words_[i]);
    lines_counted_ += std::ranges::count(text_.substr(from, counted_to_ - from), '\n');
    replace(i, concat(before(words_[i], kCounter), hash_of(marker.file.substr(marker.file.rfind('/') + 1)), "_",
                      parse_number<ptrdiff_t>(marker.line).value_or(0) + lines_counted_ - 1));
  }

  /// Returns the position of the key of the class or enumeration whose body opens here, or 0 if it is none.
  size_t key_before(size_t brace) const {
    int depth = 0;
    for (size_t i = brace - 1; i < brace && brace - i < kLongestConstruct; --i) {
      const std::string_view word = at(i);
      depth += static_cast<int>(word == ")") - static_cast<int>(word == "(");
      if (depth > 0) continue;
      const std::string_view previous = at(i - 1);
      const bool is_attribute = previous == "__attribute__" || previous == "alignas" || previous == "decltype";
      if (word == ";" || word == "{" || word == "}" || word == "=" || (word == "(" && !is_attribute)) break;
      if (word == "struct" || word == "class" || word == "union" || word == "enum") return i;
    }
    return 0;
  }

  /// To GCC an attribute after a type's closing brace belongs to the type. NVRTC reads it so only after the key.
  void move_layout_attributes(size_t opening, size_t closing_brace) {
    const size_t key = key_before(opening);
    std::string moved;
    for (size_t i = closing_brace + 1; key != 0 && at(i) == "__attribute__"; i = closing(i + 1) + 1) {
      std::string attribute;
      const size_t end = closing(i + 1);
      for (size_t j = i; j <= end; ++j) attribute += concat(" ", at(j));
      if (!contains(attribute, "packed") && !contains(attribute, "aligned")) continue;
      moved += attribute;
      erase(i, end);
    }
    if (!moved.empty()) replace(key, concat(at(key), moved, " "));
  }

  /// NVRTC does not look into inline namespaces for `friend class n::X;`, but does for `friend n::X;`.
  void lower_friend(size_t i) {
    if (at(i - 1) == ">" || (at(i + 1) != "class" && at(i + 1) != "struct")) return;
    if (at(i + 3) == "::" && at(i + 5) == ";") erase(i + 1, i + 1);
  }

  void lower_complex(size_t keyword) {
    const auto is_part_of_type = [](std::string_view word) {
      return word == "float" || word == "double" || word == "long" || word.starts_with("_Float") ||
             word == "__float128";
    };
    size_t first = keyword;
    size_t last = keyword;
    while (keyword - first < 2 && is_part_of_type(at(first - 1))) --first;
    while (last - keyword < 2 && is_part_of_type(at(last + 1))) ++last;
    std::string type;
    for (size_t i = first; i <= last; ++i) type += i == keyword ? "" : concat(" ", words_[i]);
    replace(first, concat(" ::__whittle::complex<", trim(type), ">"));
    erase(first + 1, last);
  }

  /// Handles `List<__integer_pack(N)...>` and `List<T, __integer_pack(N)...>`.
  void lower_integer_pack(size_t i) {
    const bool has_type = at(i - 1) == ",";
    const size_t bracket = i - (has_type ? 3 : 1);
    const size_t end = closing(i + 1);
    if (i < 4 || at(bracket) != "<" || at(end + 1) != "...") return;
    replace(bracket - 1, concat(" ::__whittle::", has_type ? "integer_list<" : "index_list<", at(bracket - 1)));
    replace(bracket, ",");
    erase(i, i);
    erase(end + 1, end + 1);
  }

  std::string_view text_;
  std::vector<std::string_view> words_;  ///< These are the tokens outside directives and NVRTC's own text.
  std::vector<LineMarker> markers_{1};
  std::map<size_t, Edit> edits_;  ///< Each is under its offset. Of two at one place, the first wins.
  bool is_in_nvrtcs_text_ = false;
  size_t counted_to_ = 0;  ///< The lines since the last marker have been counted up to here.
  ptrdiff_t lines_counted_ = 0;
};

}  // namespace

std::string lower_gnu_syntax(std::string_view preprocessed) { return GnuLowering(preprocessed).result(); }

std::string restore_renamed_functions(std::string_view log) {
  std::string restored;
  for (; contains(log, kRenamedSuffix); log = after(log, kRenamedSuffix)) restored += before(log, kRenamedSuffix);
  return restored.append(log);
}

}  // namespace whittle::slice
