#pragma once

#include <nlohmann/json.hpp>

#include "terminal.hpp"
#include "whittle/error.hpp"
#include "whittle/image.hpp"

namespace whittle::cli {

/// What `--json` says of a compile, and of a failure.
Json to_json(const Image& image);
Json to_json(const CompileError& error);

}  // namespace whittle::cli
