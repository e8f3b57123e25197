#pragma once

#include "compiler/code_generator.hpp"
#include "headers/learned_bodies.hpp"
#include "headers/parsed_source.hpp"

namespace whittle::compiler {

/// A slice that tripped no wire, and the choices that it was cut by.
struct SliceRound {
  slice::HostCode host_code = slice::HostCode::absent;
  bool keeps_users_headers = false;
  slice::BodyChoice bodies;
  slice::Slice slice;
};

struct CompiledSlice {
  /// The last round gave the text and the output. Only nvcc's dialect has earlier ones, in which host code failed.
  std::vector<SliceRound> rounds;
  std::string text;
  NvrtcOutput generated;
  bool has_learned = false;  ///< The compile has added to the learned bodies.
  CacheOutcome cache = CacheOutcome::miss;

  const slice::Slice& slice() const { return rounds.back().slice; }
};

/// Compiles slices of `parsed` until one trips no wire. The first has only the `learned` bodies, the second adds those
/// that are guessed, and the third has all that are reachable. What the compiles show is added to `learned`.
/// In nvcc's dialect, host code that does not compile is given up, with a warning if it launches kernels.
/// Any other failure is returned. Throws Unsliceable if no slice can give stock NVRTC's code.
CompiledSlice compile_slice(headers::ParsedSource& parsed, const headers::TranslationUnit& input,
                            const slice::Policy& policy, headers::LearnedBodies& learned,
                            const Measurements& measurements, headers::CompileContext& context);

}  // namespace whittle::compiler
