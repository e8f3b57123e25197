#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/job.hpp"

namespace whittle::compile {

/// What the first lines of an exact header say of it.
struct ExactLabel {
  std::vector<std::string> options;   ///< Job::code_options.
  std::vector<std::string> replaces;  ///< Names as they stand in an #include.
};

std::string write_label(const ExactLabel& label);

/// Puts the header in place of the job's built-in header and of the includes that it replaces.
/// Throws a usage Error, which names `path`, if it is no exact header or is for other options.
void use_exact_header(Job& job, std::string_view header, const std::string& path);

}  // namespace whittle::compile
