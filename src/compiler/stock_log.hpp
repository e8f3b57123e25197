#pragma once

#include "compiler/slice_compiler.hpp"

// A caller of NVRTC's own API must get NVRTC's own log. These functions tell when a slice gives that log.

namespace whittle::compiler {

/// Remembers the preludes whose user headers NVRTC has compiled whole with no diagnostic. Until then, a slice must keep
/// all of those headers, or it could lose an error or a warning in them.
class QuietHeaders {
 public:
  QuietHeaders(const headers::ParsedSource& parsed, cache::Cache& cache);

  bool are_known() const;
  /// Takes the log of a slice that kept all the user's headers. Returns whether they were quiet.
  bool learn_from(std::string_view log, const headers::TranslationUnit& input);

 private:
  Digest key() const;

  const headers::ParsedSource& parsed_;
  cache::Cache& cache_;
  const bool depend_on_source_;  ///< The diagnostics that these headers cause may differ from source to source.
};

/// Says why the preprocessor's log and then the slice's may not add up to stock NVRTC's, or returns empty text.
std::string why_log_may_differ(const headers::ParsedSource& parsed, std::string_view log_of_slice,
                               const headers::TranslationUnit& input);

}  // namespace whittle::compiler
