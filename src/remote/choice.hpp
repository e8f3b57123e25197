#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::remote {

/// Returns the choice for which to_string gives `text`. Throws a usage Error that names the JSON field.
template <class Choices>
auto choice_from(std::string_view text, std::string_view field, const Choices& choices) {
  std::vector<std::string_view> names;
  for (const auto choice : choices) {
    if (to_string(choice) == text) return choice;
    names.push_back(to_string(choice));
  }
  throw Error(ErrorKind::usage, concat("\"", field, "\" must be one of ", join(names, ", ")));
}

}  // namespace whittle::remote
