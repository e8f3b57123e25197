#include "image/signature.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "slice/syntax/parser.hpp"
#include "support/text.hpp"

namespace whittle::image {
namespace {

using slice::operator""_w;

/// The last character of `text` closes a bracket. This returns where that bracket opens.
size_t matching_opener(std::string_view text, char opener) {
  size_t at = text.size();
  for (int depth = 0; at > 0;) {
    const char c = text[--at];
    depth += (c == text.back() ? 1 : 0) - (c == opener ? 1 : 0);
    if (depth == 0) break;
  }
  return at;
}

std::vector<Parameter> read_ptx_parameters(std::string_view entry) {
  std::vector<Parameter> parameters;
  for (const std::string_view line : split(before(after(entry, "("), ")"), ',')) {
    if (!contains(line, ".param")) continue;
    Parameter& parameter = parameters.emplace_back();
    if (contains(line, "[")) {
      parameter.size = parse_number<size_t>(before(after(line, "["), "]")).value_or(0);
      parameter.kind = ParameterKind::aggregate;
      continue;
    }
    const std::string_view type = next_symbol(after(line, ".param"), 0);
    parameter.size = parse_number<size_t>(type.substr(1)).value_or(0) / 8;
    if (type.starts_with('f')) parameter.kind = ParameterKind::floating_point;
    if ((type.starts_with('u') || type.starts_with('s')) && parameter.size != sizeof(void*))
      parameter.kind = ParameterKind::integer;
  }
  return parameters;
}

/// One declaration, parsed again by itself.
class Reparsed {
 public:
  explicit Reparsed(std::string_view text) : tokens_(with_text(unit_, text), 0) {
    declaration_ = slice::parse_declaration(tokens_, unit_, {slice::Tokens::first(), tokens_.end()}, std::nullopt);
  }

  std::vector<Parameter> parameters() {
    std::vector<Parameter> parameters;
    for (const slice::TokenRange range : split_parameters()) {
      const slice::TokenIndex name = name_in(range);
      parameters.push_back(
          {.name = std::string(name == slice::kNoToken ? "" : tokens_.text(name)), .type = type_in(range, name)});
    }
    return parameters;
  }

  /// Returns T for `typedef T name;` and `using name = T;`, and empty text for anything more involved.
  std::string aliased_type() const {
    if (declaration_.declarators.size() != 1 || declaration_.type) return {};
    const slice::TokenIndex name = declaration_.declarators[0].token;
    const slice::TokenIndex end = declaration_.tokens.end - 1;
    return tokens_[name + 1] == "="_w ? type_in({name + 2, end}, name)
                                      : type_in({declaration_.tokens.begin, end}, name);
  }

 private:
  static slice::SourceText& with_text(slice::SourceText& unit, std::string_view text) {
    unit.text = concat(text, "\n");
    return unit;
  }

  /// The parser knows no template's name here. But before a default argument, each `<` opens a template's arguments.
  std::vector<slice::TokenRange> split_parameters() const {
    std::vector<slice::TokenRange> ranges;
    const auto [begin, end] = declaration_.parameters;
    int depth = 0;
    slice::TokenIndex start = begin;
    for (slice::TokenIndex i = begin; i < end; i = tokens_.skip(i)) {
      depth += (tokens_[i] == "<"_w ? 1 : 0) - (tokens_[i] == ">"_w ? 1 : 0);
      if (tokens_[i] == ","_w && depth == 0) ranges.push_back({std::exchange(start, i + 1), i});
    }
    if (start < end) ranges.push_back({start, end});
    return depth == 0 ? ranges : slice::split_list(tokens_, unit_, declaration_.parameters);
  }

  slice::TokenIndex name_in(slice::TokenRange range) {
    bool has_template = false;
    slice::TokenIndex last = range.begin;
    for (slice::TokenIndex i = range.begin; i < range.end && tokens_[i] != "="_w; i = tokens_.skip(i)) {
      has_template |= tokens_[i] == ">"_w;
      if (tokens_[i] != "["_w) last = i;
    }
    if (!has_template) return slice::parameter_name(tokens_, unit_, range);
    return slice::is_identifier(tokens_[last]) && tokens_[last - 1] != "::"_w ? last : slice::kNoToken;
  }

  std::string type_in(slice::TokenRange range, slice::TokenIndex name) const {
    std::string type;
    for (slice::TokenIndex i = range.begin; i < range.end && tokens_[i] != "="_w; ++i) {
      const slice::NameId word = tokens_[i];
      if (slice::is_attribute_keyword(word)) {
        i = tokens_.skip(i + 1) - 1;
      } else if (i != name && word != "typedef"_w && word != "__restrict__"_w && word != "__restrict"_w) {
        const bool is_word = word >= "void"_w && tokens_[i - 1] != "::"_w && tokens_[i - 1] != "<"_w;
        type += concat(is_word && !type.empty() ? " " : "", tokens_.text(i));
      }
    }
    return type;
  }

  slice::SourceText unit_;
  slice::Tokens tokens_;
  slice::Declaration declaration_;
};

/// Tells whether the last qualifier of a name such as `Traits::Real` is that of some class.
bool may_name_a_member(const slice::Unit& unit, std::string_view qualified) {
  if (!contains(qualified, "::")) return false;
  const std::string_view qualifiers = qualified.substr(0, qualified.rfind("::"));
  const slice::NameId scope = unit.names.find(qualifiers.substr(qualifiers.rfind(':') + 1));
  return std::ranges::any_of(unit.pieces, [&](const slice::Piece& piece) {
    const bool is_type = piece.form == slice::Form::type || piece.form == slice::Form::alias;
    return is_type && std::ranges::count(unit.list(piece.declared), scope) != 0;
  });
}

}  // namespace

std::string kernel_name(const std::string& symbol) {
  std::string name = demangle(symbol);
  if (name.ends_with(')')) name.resize(matching_opener(name, '('));
  return name.starts_with("void ") ? name.substr(5) : name;
}

std::vector<std::string> parameter_types(const std::string& symbol) {
  const std::string name = demangle(symbol);
  std::vector<std::string> types;
  if (!name.ends_with(')') || name.ends_with("()")) return types;
  types.emplace_back();
  int depth = 0;
  for (size_t i = matching_opener(name, '(') + 1; i + 1 < name.size(); ++i) {
    depth += (name[i] == '(' || name[i] == '<' ? 1 : 0) - (name[i] == ')' || name[i] == '>' ? 1 : 0);
    if (name[i] == ',' && depth == 0) {
      types.emplace_back();
    } else if (name[i] != ' ' || !types.back().empty()) {
      types.back() += name[i];
    }
  }
  return types;
}

ParameterKind kind_of_type(std::string_view type) {
  if (type.ends_with(" const")) type.remove_suffix(6);
  const bool is_address = type.ends_with('*') || type.ends_with('&') || type.ends_with(']');
  const bool is_function_pointer = type.ends_with(')') && contains(type, "(*");
  if (is_address || is_function_pointer) return ParameterKind::pointer;
  static const std::set<std::string_view> kIntegers{"bool",    "char",    "short",    "int",
                                                    "long",    "signed",  "unsigned", "__int128",
                                                    "wchar_t", "char8_t", "char16_t", "char32_t"};
  ParameterKind kind = ParameterKind::unknown;
  for (const std::string_view word : split(type, ' ')) {
    if (word == "float" || word == "double") return ParameterKind::floating_point;
    if (kIntegers.contains(word)) {
      kind = ParameterKind::integer;
    } else if (word != "const" && word != "volatile") {
      return ParameterKind::unknown;
    }
  }
  return kind;
}

SignatureReader::SignatureReader(const slice::Unit* unit) : unit_(unit) {
  if (unit == nullptr) return;
  for (const slice::Piece& piece : unit->pieces) {
    if (piece.has(slice::trait::kKernel) && piece.has(slice::trait::kDefinition))
      kernels_.emplace(unit->name_of(piece), &piece);
  }
}

/// Follows typedefs, as far as every declaration of the name, in whatever namespace, agrees on a built-in type.
std::string SignatureReader::resolve(std::string type) const {
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps; ++step) {
    const size_t begin = type.starts_with("const ") ? 6 : 0;
    const std::string qualified = type.substr(begin, type.find_first_of(" *&[", begin) - begin);
    const slice::NameId name = unit_->names.find(qualified.substr(qualified.rfind(':') + 1));
    if (!slice::is_identifier(name) || contains(qualified, "<") || may_name_a_member(*unit_, qualified)) break;
    std::vector<const slice::Piece*> candidates;
    for (const slice::Piece& piece : unit_->pieces) {
      const bool declares_name = std::ranges::count(unit_->list(piece.declared), name) != 0;
      if (!piece.is_member() && declares_name && piece.form != slice::Form::using_declaration)
        candidates.push_back(&piece);
    }
    // The user's own declaration of just this name hides the libraries'.
    const auto is_users_own = [&](const slice::Piece* piece) {
      return piece->is_users() && unit_->qualified_name(*piece) == qualified;
    };
    if (std::ranges::any_of(candidates, is_users_own))
      std::erase_if(candidates, [](const slice::Piece* piece) { return !piece->is_users(); });
    std::set<std::string> meanings;
    for (const slice::Piece* piece : candidates) {
      const std::string meaning =
          piece->form == slice::Form::alias ? Reparsed(unit_->text_of(*piece)).aliased_type() : "";
      if (!meaning.ends_with(concat("::", unit_->names.spelling(name)))) meanings.insert(meaning);
    }
    if (meanings.size() != 1 || meanings.begin()->empty()) break;
    const std::string& meaning = *meanings.begin();
    // Before the name of a pointer, `const` belongs to the pointer and not to what it points to.
    if (begin != 0 && meaning.ends_with('*')) {
      type.replace(0, begin + qualified.size(), meaning + " const");
    } else {
      type.replace(begin, qualified.size(), meaning);
    }
  }
  return type;
}

std::vector<Parameter> SignatureReader::declared_parameters(const std::string& symbol, size_t count) const {
  if (unit_ == nullptr) return {};
  const std::string qualified(before(kernel_name(symbol), "<"));
  std::vector<Parameter> found;
  for (auto [it, end] = kernels_.equal_range(unit_->names.find(qualified.substr(qualified.rfind(':') + 1))); it != end;
       ++it) {
    std::vector<Parameter> parameters = Reparsed(unit_->text_of(*it->second)).parameters();
    if (parameters.size() != count) continue;
    if (!found.empty()) return {};  // These are overloads, which only types would tell apart.
    found = std::move(parameters);
  }
  return found;
}

std::vector<Parameter> SignatureReader::parameters_of(const PtxDefinition& entry) const {
  std::vector<Parameter> parameters = read_ptx_parameters(entry.text);
  const std::string symbol(entry.symbol);
  const std::vector<std::string> mangled = parameter_types(symbol);
  const std::vector<Parameter> declared = declared_parameters(symbol, parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    Parameter& parameter = parameters[i];
    if (!declared.empty()) parameter.name = declared[i].name;
    if (mangled.size() == parameters.size()) {
      parameter.type = mangled[i];
    } else if (!declared.empty() && !symbol.starts_with("_Z")) {
      parameter.type = resolve(declared[i].type);
    }
    if (const ParameterKind kind = kind_of_type(parameter.type); kind != ParameterKind::unknown) parameter.kind = kind;
  }
  return parameters;
}

}  // namespace whittle::image
