#pragma once

#include "compile/job.hpp"
#include "compile/workshop.hpp"
#include "whittle/compiler.hpp"

// What Compiler's verify, trim and why do. None of them uses a stored result.

namespace whittle::compile {

/// `stock` is the same job, but for an exact header.
Verification verify(Job job, Job stock, Workshop& workshop);
std::string trim_source(const Job& requested, Workshop& workshop);
std::vector<std::vector<Cause>> explain(const Job& job, Workshop& workshop, std::string_view name);

}  // namespace whittle::compile
