#include "slice/syntax/parser.hpp"

#include <algorithm>

#include "slice/syntax/cursor.hpp"
#include "slice/syntax/opaque.hpp"
#include "slice/syntax/parentheses.hpp"

namespace whittle::slice {
namespace {

Traits meaning_of_specifier(NameId id) {
  switch (id) {
    case "static"_w:
      return trait::kStatic;
    case "extern"_w:
      return trait::kExtern;
    case "inline"_w:
    case "__inline"_w:
    case "__inline__"_w:
      return trait::kInline;
    case "consteval"_w:
    case "constexpr"_w:
      return trait::kInline | trait::kConst | trait::kConstexpr;
    case "const"_w:
      return trait::kConst;
    case "friend"_w:
      return trait::kFriend;
    case "virtual"_w:
      return trait::kVirtual;
    default:
      return 0;
  }
}

bool starts_name(NameId id) { return is_identifier(id) || id == "::"_w || id == "operator"_w || id == "~"_w; }

class Parser {
 public:
  Parser(const Tokens& tokens, SourceText& source, TokenRange range, std::optional<NameId> class_name, AngleGuess guess)
      : tokens_(tokens), source_(source), cursor_(tokens, source, range, guess), class_name_(class_name) {
    result_.tokens.begin = range.begin;
  }

  std::optional<Declaration> declaration() {
    read_prefixes();
    result_.specifiers = cursor_.position();
    if (cursor_.accept("static_assert"_w)) {
      finish_as(Form::assertion);
    } else if (cursor_.accept("using"_w)) {
      read_using();
    } else if (cursor_.peek() == "concept"_w && cursor_.peek(2) == "="_w) {
      cursor_.step();
      result_.declarators.push_back(cursor_.name());
      finish_as(Form::alias);
    } else {
      read_specifiers();
      read_declarators();
    }
    if (cursor_.failed()) return std::nullopt;
    result_.tokens.end = cursor_.position();
    note_names();
    return std::move(result_);
  }

  TokenIndex parameter() {
    read_specifiers();
    const TokenIndex start = cursor_.position();
    const TokenIndex name = read_declarator().name.token;
    if (cursor_.failed()) return kNoToken;
    // In `int (x)` and `int (const n::x)`, x may be the type of a function's parameter.
    const bool follows_pointer = tokens_[name - 1] == "*"_w || tokens_[name - 1] == "&"_w;
    return follows_pointer || !tokens_.spells({start, name}, "("_w) ? name : kNoToken;
  }

 private:
  struct Declarator {
    DeclaredName name;
    bool is_pointer = false;
    std::optional<TokenRange> parameters;
  };

  void read_attributes() { result_.traits |= cursor_.attributes(); }

  void finish_as(Form form) {
    result_.form = form;
    while (!cursor_.at_end() && cursor_.peek() != ";"_w) cursor_.step();
    cursor_.expect(";"_w);
  }

  void read_prefixes() {
    for (;;) {
      read_attributes();
      if (cursor_.peek() == "extern"_w && cursor_.peek(1) == "<string>"_w) {
        result_.traits |= trait::kExtern | linkage_named(tokens_.text(cursor_.position() + 1));
        cursor_.move_to(cursor_.position() + 2);
      } else if (cursor_.peek() == "extern"_w) {
        result_.traits |= trait::kExtern;
        cursor_.step();
      } else if (!cursor_.accept("template"_w)) {
        return;
      } else if (cursor_.peek() == "<"_w) {
        read_template_parameters();
      } else {
        result_.traits |= trait::kInstantiation;
      }
    }
  }

  void read_template_parameters() {
    const TokenRange list = cursor_.template_arguments();
    result_.traits |= list.empty() ? trait::kSpecialization : trait::kTemplate;
    for (const TokenRange item : split_list(tokens_, source_, list)) {
      TemplateParameter parameter{.end = item.end};
      Cursor inner(tokens_, source_, item);
      for (; !inner.at_end() && inner.peek() != "="_w; inner.step_balanced())
        parameter.is_pack |= inner.peek() == "..."_w;
      const TokenIndex last = inner.position() - 1;
      if (last > item.begin && is_identifier(tokens_[last]) && tokens_[last - 1] != "::"_w &&
          !is_qualifier(tokens_[last - 1])) {
        parameter.name = tokens_[last];
        const NameId first = tokens_[item.begin];
        const bool has_key = first == "class"_w || first == "typename"_w;
        const bool names_types = has_key && last == item.begin + (parameter.is_pack ? 2 : 1);
        parameter.is_type = names_types && !parameter.is_pack;
        parameter.is_template = first == "template"_w;
        parameter.is_value = is_type_keyword(first);
        parameter.may_be_value = !names_types && !parameter.is_template;
        if (parameter.is_template) source_.meanings[parameter.name] |= meaning::kTemplate;
      }
      result_.template_parameters.push_back(parameter);
    }
    if (cursor_.accept("requires"_w)) cursor_.skip_constraints();
  }

  void read_using() {
    do {
      cursor_.accept("typename"_w);
      result_.declarators.push_back(cursor_.name());
      read_attributes();
      cursor_.accept("..."_w);
    } while (cursor_.accept(","_w));
    const TokenIndex type = cursor_.position();
    finish_as(cursor_.peek() == "="_w ? Form::alias : Form::using_declaration);
    // A class or an enumeration that is defined here declares further names, which are not read.
    const TokenRange aliased{type, cursor_.position()};
    for (TokenIndex i = aliased.begin; i < aliased.end; i = tokens_.skip(i)) {
      if (is_class_key(tokens_[i]) && tokens_.spells(aliased, "{"_w)) cursor_.fail();
      if (is_class_key(tokens_[i])) break;
    }
  }

  void read_specifiers() {
    bool has_type = false;
    for (read_attributes(); !cursor_.at_end(); read_attributes()) {
      const NameId word = cursor_.peek();
      if (is_specifier(word)) {
        result_.traits |= meaning_of_specifier(word);
        is_typedef_ |= word == "typedef"_w;
        cursor_.step();
        if (word == "explicit"_w && cursor_.peek() == "("_w) cursor_.step();
        continue;
      }
      if (is_type_keyword(word)) {
        cursor_.step();
      } else if (is_class_key(word)) {
        read_class_or_enum();
      } else if (word == "decltype"_w) {
        cursor_.step();
        cursor_.group("("_w);
        if (cursor_.peek() == "::"_w) cursor_.name();
      } else if (has_type || !starts_name(word) || !read_type_name()) {
        return;
      }
      has_type = true;
    }
  }

  /// False, with the cursor put back, where the name is that of a function that has no return type.
  bool read_type_name() {
    const TokenIndex start = cursor_.position();
    const DeclaredName name = cursor_.name();
    if (cursor_.peek() != "("_w) return true;
    // In `n::n (f)(int)` the first n is a namespace.
    const NameId next = tokens_[tokens_.skip(cursor_.position())];
    const bool has_declarator =
        next == "("_w || (next == "["_w && tokens_[tokens_.skip(cursor_.position()) + 1] != next);
    const bool constructs =
        (name.id == name.owner || (name.owner == kNoName && name.id == class_name_)) && !has_declarator;
    if (constructs || name.id == "~"_w) {
      result_.traits |= trait::kSpecialMember;
    } else if (tokens_[name.token] != "operator"_w) {
      is_guide_ = next == "->"_w || next == "requires"_w || next == "noexcept"_w;
      if (!is_guide_) return true;
    }
    cursor_.move_to(start);
    return false;
  }

  void read_class_or_enum() {
    const bool is_enum = cursor_.peek() == "enum"_w;
    cursor_.step();
    const bool is_scoped = is_enum && (cursor_.accept("class"_w) || cursor_.accept("struct"_w));
    read_attributes();
    DeclaredName name;
    if (starts_name(cursor_.peek())) name = cursor_.name();
    if (cursor_.peek(1) == ":"_w || cursor_.peek(1) == "{"_w) cursor_.accept("final"_w);
    const TokenIndex bases = cursor_.position();
    if (cursor_.accept(":"_w)) {
      while (!cursor_.at_end() && cursor_.peek() != "{"_w && cursor_.peek() != ";"_w) cursor_.step_balanced();
    }
    if (cursor_.peek() != "{"_w && cursor_.peek() != ";"_w) return;
    result_.type = name;
    if (cursor_.peek() == ";"_w) return;
    const TokenRange body = cursor_.group("{"_w);
    if (!is_enum) {
      result_.class_body = body;
      result_.definition = {bases, body.end + 1};
      is_anonymous_class_ = name.id == kNoName;
    } else if (!is_scoped) {
      // A name after a comma between template arguments is taken too, which only keeps more.
      for (TokenIndex i = body.begin; i < body.end; i = tokens_.skip(i)) {
        if ((i == body.begin || tokens_[i - 1] == ","_w) && is_identifier(tokens_[i])) {
          result_.enumerators.push_back(tokens_[i]);
        }
      }
    }
  }

  Declarator read_declarator() {
    Declarator declarator;
    for (read_attributes(); !cursor_.at_end() && declarator.name.id == kNoName; read_attributes()) {
      if (cursor_.accept("*"_w) || cursor_.accept("&"_w) || cursor_.accept("&&"_w)) {
        declarator.is_pointer = true;
        if (!result_.has(trait::kConstexpr) && cursor_.peek() != "const"_w) result_.traits &= ~trait::kConst;
        if (cursor_.peek() == "const"_w && result_.declarators.empty()) result_.traits |= trait::kConst;
      } else if (is_qualifier(cursor_.peek()) || cursor_.peek() == "..."_w) {
        cursor_.step();
      } else if (cursor_.accept("("_w)) {
        const bool outer_pointer = declarator.is_pointer;
        declarator = read_declarator();
        cursor_.expect(")"_w);
        if (!declarator.is_pointer && !declarator.parameters && cursor_.peek() == "("_w) {
          declarator.parameters = cursor_.group("("_w);
        }
        declarator.is_pointer |= outer_pointer;
      } else if (const DeclaredName name = cursor_.name(); !cursor_.accept("::"_w)) {
        declarator.name = name;
        read_attributes();
        if (cursor_.peek() == "("_w) declarator.parameters = cursor_.group("("_w);
      }
    }
    while (cursor_.peek() == "("_w || cursor_.peek() == "["_w) cursor_.step();
    if (declarator.name.id == kNoName) cursor_.fail();
    return declarator;
  }

  /// Qualifiers, exception specifications, a trailing return type and constraints.
  void read_declarator_tail() {
    bool in_return_type = false;
    for (read_attributes(); !cursor_.at_end(); read_attributes()) {
      const NameId word = cursor_.peek();
      if (word == "{"_w || word == "="_w || word == ","_w || word == ";"_w || word == ":"_w || word == "try"_w) return;
      if (cursor_.accept("requires"_w)) {
        cursor_.skip_constraints();
        continue;
      }
      in_return_type |= word == "->"_w;
      if (word == "override"_w || word == "final"_w) {
        result_.traits |= trait::kVirtual;
      } else if (!in_return_type && !is_qualifier(word) && word != "&"_w && word != "&&"_w && word != "noexcept"_w &&
                 word != "throw"_w && word != "("_w) {
        cursor_.fail();
      }
      cursor_.step_balanced();
    }
  }

  void read_function_body() {
    const TokenIndex begin = cursor_.position();
    cursor_.accept("try"_w);
    if (cursor_.accept(":"_w)) {
      do {
        while (!cursor_.at_end() && cursor_.peek() != "("_w && cursor_.peek() != "{"_w) cursor_.step_balanced();
        cursor_.step();
        cursor_.accept("..."_w);
      } while (cursor_.accept(","_w));
    }
    result_.function_body = cursor_.group("{"_w);
    while (cursor_.accept("catch"_w)) {
      cursor_.group("("_w);
      cursor_.group("{"_w);
    }
    result_.definition = {begin, cursor_.position()};
    result_.traits |= trait::kDefinition | trait::kBody;
  }

  /// Decides between a function and a variable, or notes that the declarator may be either.
  void judge(Declarator& declarator) {
    if (!declarator.parameters || class_name_) return;
    const Parentheses list = judge_parentheses(tokens_, source_, result_, *declarator.parameters);
    if (list == Parentheses::initializer) {
      declarator.parameters.reset();
      result_.traits |= trait::kDefinition;
    } else if (list != Parentheses::parameters && tokens_[declarator.name.token - 1] != "void"_w &&
               (cursor_.peek() == ";"_w || cursor_.peek() == ","_w)) {
      result_.traits |= trait::kMaybeVariable | (list == Parentheses::either ? 0 : trait::kLikelyVariable);
    }
  }

  void read_declarators() {
    if (cursor_.accept(";"_w)) {
      result_.form = Form::type;
      // An anonymous union puts its members, which are not read here, into the enclosing scope.
      if (!class_name_ && (!result_.type || is_anonymous_class_)) cursor_.fail();
      return;
    }
    bool has_variable = false;
    const bool has_const_specifier = result_.has(trait::kConst);
    do {
      if (class_name_ && cursor_.peek() == ":"_w) {
        skip_initializer();  // An unnamed bit-field.
        has_variable = true;
        continue;
      }
      if (!result_.declarators.empty() && !has_const_specifier) result_.traits &= ~trait::kConst;
      Declarator declarator = read_declarator();
      judge(declarator);
      result_.declarators.push_back(declarator.name);
      if (declarator.name.id == class_name_ && declarator.name.owner == kNoName && !result_.has(trait::kFriend) &&
          declarator.parameters) {
        result_.traits |= trait::kSpecialMember;  // A constructor's name may stand in parentheses.
      }
      read_declarator_tail();
      if (cursor_.failed()) return;
      has_variable |= !declarator.parameters;
      if (declarator.parameters) result_.parameters = *declarator.parameters;
      if (declarator.parameters && has_placeholder(tokens_, source_, result_.parameters))
        result_.traits |= trait::kTemplate;
      if (result_.parameters.end - result_.parameters.begin > (tokens_[result_.parameters.begin] == "void"_w ? 1U : 0U))
        result_.traits |= trait::kParameters;
      if (declarator.parameters && (cursor_.peek() == "{"_w || cursor_.peek() == ":"_w || cursor_.peek() == "try"_w)) {
        result_.form = Form::function;
        read_function_body();
        return;
      }
      const bool has_initializer = cursor_.peek() != ","_w && cursor_.peek() != ";"_w;
      if (has_initializer) result_.traits |= trait::kDefinition;
      const TokenIndex initializer = cursor_.position();
      skip_initializer();
      if (!declarator.parameters && !result_.type) result_.definition = {initializer, cursor_.position()};
    } while (cursor_.accept(","_w));
    cursor_.expect(";"_w);
    result_.form = has_variable ? Form::variable : Form::function;
    if (is_guide_) result_.form = Form::deduction_guide;
    if (is_typedef_) result_.form = Form::alias;
  }

  void skip_initializer() {
    // Angle brackets need a guess only if a comma could end the declarator, and a template has just one.
    const TokenIndex begin = cursor_.position();
    const bool has_one = result_.has(trait::kTemplate | trait::kSpecialization);
    while (!cursor_.at_end() && cursor_.peek() != ";"_w && (has_one || cursor_.peek() != ","_w)) cursor_.step();
    if (cursor_.peek() == ","_w) cursor_.move_to(begin);
    while (!cursor_.at_end() && cursor_.peek() != ";"_w && cursor_.peek() != ","_w) cursor_.step_balanced();
  }

  void note_names() {
    const auto note = [this](const DeclaredName& name) {
      if (name.owner != kNoName && result_.form != Form::using_declaration) result_.traits |= trait::kQualified;
      if (!name.arguments.empty() && !result_.has(trait::kInstantiation)) result_.traits |= trait::kSpecialization;
      if (tokens_[name.token] == "operator"_w) result_.traits |= trait::kOperator;
      if (result_.has(trait::kTemplate)) source_.meanings[name.id] |= meaning::kTemplate;
    };
    if (result_.type) note(*result_.type);
    for (const DeclaredName& name : result_.declarators) note(name);
  }

  const Tokens& tokens_;
  SourceText& source_;
  Cursor cursor_;
  std::optional<NameId> class_name_;
  Declaration result_;
  bool is_typedef_ = false;
  bool is_guide_ = false;
  bool is_anonymous_class_ = false;
};

}  // namespace

const DeclaredName* Declaration::sole_name() const {
  if (!enumerators.empty()) return nullptr;
  if (type) return declarators.empty() ? &*type : nullptr;
  return declarators.size() == 1 ? declarators.data() : nullptr;
}

Declaration parse_declaration(const Tokens& tokens, SourceText& source, TokenRange range,
                              std::optional<NameId> class_name) {
  for (const AngleGuess guess : {AngleGuess::known_templates, AngleGuess::every_name}) {
    if (auto declaration = Parser(tokens, source, range, class_name, guess).declaration())
      return std::move(*declaration);
  }
  return opaque_declaration(tokens, range);
}

std::vector<TokenRange> split_list(const Tokens& tokens, const SourceText& source, TokenRange list) {
  std::vector<TokenRange> items;
  Cursor cursor(tokens, source, list);
  while (!cursor.at_end()) {
    const TokenIndex begin = cursor.position();
    while (!cursor.at_end() && cursor.peek() != ","_w) {
      // A stray `>` closes arguments of a template that is not known, so the commas before it misled.
      if (cursor.peek() == ">"_w) return {};
      cursor.step_balanced();
    }
    items.push_back({begin, cursor.position()});
    cursor.accept(","_w);
  }
  if (cursor.failed()) return {};
  return items;
}

TokenIndex parameter_name(const Tokens& tokens, SourceText& source, TokenRange parameter) {
  return Parser(tokens, source, parameter, std::nullopt, AngleGuess::known_templates).parameter();
}

TokenIndex skip_template_arguments(const Tokens& tokens, const SourceText& source, TokenRange range) {
  Cursor cursor(tokens, source, range);
  cursor.template_arguments();
  return cursor.failed() ? kNoToken : cursor.position();
}

}  // namespace whittle::slice
