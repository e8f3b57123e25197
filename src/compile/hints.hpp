#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace whittle::compile {

struct Job;

/// A kernel that a source declares.
struct DeclaredKernel {
  std::string name;
  bool is_template = false;
};

/// What to try next, for the errors that people meet most.
std::vector<std::string> hints_for(std::string_view log, const Job& job, const std::vector<DeclaredKernel>& kernels);

/// "did you mean 'x'?", or where none is near, what there is.
std::string suggest_kernel(std::string_view wanted, std::vector<std::string> known);

/// How to ask for an instantiation of a template kernel.
std::string instantiation_hint(const std::string& kernel);

}  // namespace whittle::compile
