#pragma once

#include "compiler/job.hpp"
#include "headers/compile_context.hpp"
#include "whittle/compiler.hpp"

// These functions do the work of Compiler's verify, trim and why. None of them uses a stored image.

namespace whittle::compiler {

Verification verify(const Job& job, headers::CompileContext& context);
std::string trim_source(const Job& job, headers::CompileContext& context);
std::vector<std::vector<Cause>> explain(const Job& job, headers::CompileContext& context, std::string_view name);

}  // namespace whittle::compiler
