#pragma once

#include "compiler/executor.hpp"
#include "json/result.hpp"

namespace whittle::remote {

using json::Json;

/// A client sends its compiler_identity in this HTTP header. A server that has the same one adds the image's
/// dependencies to its answer, with which the client can tell for how long its own toolkit would give the same image.
/// Any client that sends the header is also told which paths were sought in vain, even if it has no compiler to name.
inline constexpr const char* kCompilerHeader = "whittle-compiler";

/// Hashes what decides a result apart from the request and the headers: NVRTC, and the revision of Whittle.
std::string compiler_identity(const toolkit::Installation& installation);

/// Returns the server's answer, which adds the code and the rest of the image to what `--json` prints.
/// `dependencies` may be null.
Json write_answer(const Image& image, const cache::Dependencies* dependencies);

/// The result's dependencies are the server's, if it sent any. Throws for anything that write_answer does not write.
compiler::Compiled read_answer(const Json& answer);

}  // namespace whittle::remote
