#pragma once

#include <clang/AST/ASTContext.h>

#include <set>
#include <string>
#include <vector>

namespace whittle::clang_tool {

/// The inside of a pair of braces. Lines and columns count from 1, and the end is the closing brace.
struct BodyRange {
  std::string file;
  unsigned first_line = 0;
  unsigned first_column = 0;
  unsigned end_line = 0;
  unsigned end_column = 0;
};

/// Lists what a CUDA file and the user's headers hold, in the order of the text.
struct ProgramScan {
  std::vector<const clang::FunctionDecl*> kernels;   ///< These are the definitions. For a template, it is the pattern.
  std::vector<const clang::FunctionDecl*> launched;  ///< A `<<<>>>` or an explicit instantiation asks for these.
  std::vector<BodyRange> host_bodies;                ///< These belong to the functions that only the host can run.
  std::set<std::string> device_headers;  ///< These headers define, or include, what the host must not define too.
  std::vector<std::string> files;        ///< This lists every file that was read, the system's too.
};

ProgramScan scan_program(clang::ASTContext& context);

}  // namespace whittle::clang_tool
