#pragma once

#include <string>
#include <vector>

#include "headers/translation_unit.hpp"
#include "slice/syntax/source_text.hpp"

namespace whittle::headers {

inline constexpr std::string_view kBuiltinHeader = "__nv_nvrtc_builtin_header.h";
/// NVRTC reads the name expressions after the source, as a file of this name.
inline constexpr std::string_view kNameMap = "__nv_name_map";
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
  std::vector<std::string> files;  ///< This lists every file and in-memory header that was read, except the source.
  std::string macros;              ///< This holds the #define lines that are in force at the end.

  friend void fields(auto& archive, Listing& listing) { archive(listing.files, listing.macros); }
};

// These drive NVRTC's front end through options that NVIDIA does not document, so each checks what it gets.
// They throw PreprocessorError for a fault in the source, and Unsliceable where NVRTC does not behave as expected.

Preprocessed preprocess(const toolkit::Nvrtc& nvrtc, toolkit::Program program);
Listing list_files_and_macros(const toolkit::Nvrtc& nvrtc, toolkit::Program program);
/// NVRTC reads the start of its built-in header even when it is told to skip it. This returns the macros of that part.
std::string unskippable_macros(const toolkit::Nvrtc& nvrtc, std::vector<std::string> code_options);
/// Returns the line at which the built-in header first names its guard. Nothing before it can depend on the guard.
uint32_t first_skippable_line(const toolkit::Nvrtc& nvrtc);

}  // namespace whittle::headers
