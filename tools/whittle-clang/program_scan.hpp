#pragma once

#include <clang/AST/ASTContext.h>

#include <set>
#include <string>
#include <vector>

namespace whittle::ahead {

/// The inside of a pair of braces. Lines and columns count from 1, and the end is the closing brace.
struct BodyRange {
  std::string file;
  unsigned first_line = 0;
  unsigned first_column = 0;
  unsigned end_line = 0;
  unsigned end_column = 0;
};

/// What a CUDA file and the user's headers hold, in the order of the text.
struct ProgramScan {
  std::vector<const clang::FunctionDecl*> kernels;   ///< The definitions. For a template, its pattern.
  std::vector<const clang::FunctionDecl*> launched;  ///< Instantiations that `<<<>>>` or an explicit one asks for.
  std::vector<BodyRange> host_bodies;                ///< Of the functions that only the host can run.
  std::set<std::string> device_headers;  ///< Those that define, or include, what the host must not define too.
  std::vector<std::string> files;        ///< Every file that was read, the system's too.
};

ProgramScan scan_program(clang::ASTContext& context);

}  // namespace whittle::ahead
