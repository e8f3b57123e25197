#pragma once

#include <nlohmann/json.hpp>

#include "support/failure.hpp"
#include "whittle/image.hpp"

// The command line's --json and the server both describe results in this form. whittle::core does not hold this folder.

namespace whittle::json {

using Json = nlohmann::ordered_json;

Json to_json(const Image& image);
Json to_json(const Failure& failure);

/// The Python package uses these names too.
std::string_view name_for(ErrorKind kind);
std::string_view name_for(Severity severity);

/// These two throw a Json::exception for anything that to_json does not write.
KernelInfo kernel_from(const Json& object);
Failure failure_from(const Json& answer);

}  // namespace whittle::json
