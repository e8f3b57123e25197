#pragma once

#include <nlohmann/json.hpp>

#include "support/failure.hpp"
#include "whittle/image.hpp"

namespace whittle::service {

using Json = nlohmann::ordered_json;

/// What `--json` and the server say of a compile, and of a failure.
Json to_json(const Image& image);
Json to_json(const Failure& failure);

/// The server's answer: the same, with all else that an Image holds.
Json to_answer(const Image& image);
/// These throw a Json::exception for anything that the functions above do not write.
Image image_from(const Json& answer);
Failure failure_from(const Json& answer);

std::string to_base64(std::string_view bytes);
/// Throws a usage Error.
std::string from_base64(std::string_view text);

/// The choice that to_string spells so. Throws a usage Error that names the field.
template <class Enum>
Enum choice_from(std::string_view text, std::string_view field, std::initializer_list<Enum> choices) {
  std::string known;
  for (const Enum choice : choices) {
    if (to_string(choice) == text) return choice;
    known += (known.empty() ? "" : ", ") + std::string(to_string(choice));
  }
  throw Error(ErrorKind::usage, "\"" + std::string(field) + "\" must be one of " + known);
}

}  // namespace whittle::service
