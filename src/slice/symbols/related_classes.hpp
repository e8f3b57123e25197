#pragma once

#include <unordered_map>
#include <vector>

#include "slice/syntax/parser.hpp"

namespace whittle::slice {

/// Lists the classes that a declaration is tied to, for Piece::classes. What they mean depends on the declaration:
///
///     template <> struct Trait<Foo>      Lookup finds a specialization by its arguments, so only through a Foo.
///     int Outer::Inner::f() {...}        A definition outside its class completes a member of these.
///     template <class T> using A = Foo<T>  Deducing the arguments of A uses the constructors of Foo.
///     int f(Foo<int>)                    Overload resolution may instantiate Foo, even if f loses.
///
/// For what the parser does not understand, it lists every name that the text may declare.
///
/// The reader must be shown the declarations at namespace scope in order, before their names enter the meanings.
class RelatedClassReader {
 public:
  RelatedClassReader(const Tokens& tokens, const SourceText& source) : tokens_(tokens), source_(source) {}

  struct Result {
    std::vector<NameId> classes;
    Traits traits = 0;
  };
  Result read(const Declaration& declaration);

 private:
  /// This is `const ns::X<arguments>`, up to `end`.
  struct ClassUse {
    NameId name = kNoName;
    TokenRange arguments;
    TokenIndex end = kNoToken;
  };

  ClassUse class_at(TokenRange range, const Declaration& declaration) const;
  void add_specialized_classes(TokenRange arguments, const Declaration& declaration, size_t depth,
                               std::vector<NameId>& classes) const;
  bool takes_only_classes(const Declaration& function) const;
  void note_aliases(const Declaration& declaration);

  const Tokens& tokens_;
  const SourceText& source_;
  /// This gives the class that an alias stands for. It is kNoName unless every declaration of the name agrees.
  std::unordered_map<NameId, NameId> aliases_;
};

/// Returns the template that an alias template stands for, or kNoName. It serves members too.
NameId aliased_template(const Tokens& tokens, const Declaration& alias);

/// These only serve the guess at which bodies a compile uses, so they need not be sure.
struct ParameterClasses {
  std::vector<NameId> operands;      ///< A function template deduces from these, or an operator takes them.
  std::vector<NameId> converted_to;  ///< These templates have arguments that are not deduced.
};
ParameterClasses parameter_classes(const Tokens& tokens, const SourceText& source, const Declaration& function);

/// Returns the class templates that a partial specialization seems to be for. This too serves only the guess.
std::vector<NameId> specialized_templates(const Tokens& tokens, const SourceText& source, const Declaration& partial);

/// Returns `float4` and the other classes that the compiler knows without any declaration.
std::vector<std::string> predeclared_class_names();

}  // namespace whittle::slice
