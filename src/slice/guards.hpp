#pragma once

#include <unordered_map>
#include <vector>

#include "slice/parser.hpp"

namespace whittle::slice {

/// The classes without which a declaration, though found by name, can never be chosen.
/// A class that no kept code spells has no objects, so such a declaration can go.
struct Guards {
  std::vector<NameId> names;
  bool one_suffices = false;
};

/// Works out guards from the declarations at namespace scope, which it must be shown in order.
class GuardReader {
 public:
  GuardReader(const Tokens& tokens, const Unit& unit) : tokens_(tokens), unit_(unit) {}

  /// Call it before the declaration's names enter Unit::meanings.
  Guards read(const Declaration& declaration);
  /// Notes from which classes an object of this one can be made implicitly.
  void note_class(const Declaration& declaration, const std::vector<Declaration>& members);

 private:
  void note_aliases(const Declaration& declaration);

  const Tokens& tokens_;
  const Unit& unit_;
  /// The class that a name stands for. kNoName unless every declaration of the name agrees.
  std::unordered_map<NameId, NameId> aliases_;
  /// The class itself, and those that its constructors take. Empty where it may be made from anything.
  std::unordered_map<NameId, std::vector<NameId>> sources_;
};

/// `float4` and its like. An object of one comes only from code that spells it, or one of its makers.
std::vector<std::string> vector_type_names();
/// The functions that the compiler knows without a declaration, each with a vector type that it returns.
std::vector<std::pair<std::string, std::string>> vector_makers();

}  // namespace whittle::slice
