#pragma once

#include <set>
#include <string>
#include <vector>

#include "compile/job.hpp"

namespace whittle::compile {

inline constexpr std::string_view kBuiltinHeader = "__nv_nvrtc_builtin_header.h";
/// Nearly all of the built-in header stands inside this guard.
inline constexpr std::string_view kSkipBuiltinHeader = "-D__CUDA_RUNTIME_H__=";

/// NVRTC's preprocessor reported an error, so stock NVRTC rejects the source too.
struct PreprocessorError : slice::Unsliceable {
  explicit PreprocessorError(std::string its_log) : Unsliceable("it does not preprocess"), log(std::move(its_log)) {}
  std::string log;
};

struct Preprocessed {
  std::string text;
  std::string log;
};

struct Listing {
  std::vector<std::string> files;  ///< Every file and in-memory header that was read, but the source itself.
  std::string macros;              ///< The #define lines in force at the end.

  friend void fields(auto& archive, Listing& listing) { archive(listing.files, listing.macros); }
};

// These drive NVRTC's front end through options that NVIDIA does not document, so each checks what it gets.
// They throw PreprocessorError for a fault in the source, and Unsliceable where NVRTC does not behave as expected.

Preprocessed preprocess(const toolkit::Nvrtc& nvrtc, toolkit::Program program);
Listing list_files_and_macros(const toolkit::Nvrtc& nvrtc, toolkit::Program program);
/// What is left when NVRTC skips its built-in header: the lines of it on which a declaration starts, and the macros.
std::set<uint32_t> resident_lines(const toolkit::Nvrtc& nvrtc, std::vector<std::string> code_options);
std::string resident_macros(const toolkit::Nvrtc& nvrtc, std::vector<std::string> code_options);

}  // namespace whittle::compile
