#pragma once

#include "compiler/executor.hpp"
#include "json/result.hpp"

namespace whittle::remote {

using json::Json;

/// Identifies what decides a compile's result apart from the request: the toolkit, and the revision of Whittle.
std::string compiler_identity(const toolkit::Installation& installation);

/// Returns the server's answer, which adds the code and the rest of the image to what `--json` prints.
Json write_answer(const Image& image, const std::string& compiler);

struct Answer {
  compiler::Compiled compiled;
  std::string compiler;  ///< This is the server's compiler_identity. The first release does not send one.
};

/// Throws for anything that write_answer does not write.
Answer read_answer(const Json& answer);

}  // namespace whittle::remote
