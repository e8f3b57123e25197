#pragma once

#include "compiler/executor.hpp"
#include "headers/compile_context.hpp"

namespace whittle::compiler {

/// Makes the job's plan and tries its attempts in order. Throws CompileError if none succeeds, and Error if the fault
/// is not the source's.
Compiled plan_and_compile(Job job, headers::CompileContext& context);

/// Compiles the job, and returns its translation unit in the dialect that served.
headers::TranslationUnit input_as_compiled(const Job& job, headers::CompileContext& context);

}  // namespace whittle::compiler
