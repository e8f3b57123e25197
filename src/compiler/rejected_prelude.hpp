#pragma once

#include "compiler/attempt.hpp"
#include "slice/directives/prelude.hpp"

namespace whittle::compiler {

/// Remembers that NVRTC rejects a source's prelude, so that later sources go straight to nvcc's dialect. The fact holds
/// for as long as that dialect's header index does, since the index depends on every header that the prelude can seek.
class RejectedPrelude {
 public:
  /// The arguments must outlive this object.
  RejectedPrelude(const headers::TranslationUnit& input, AttemptInputs& inputs, cache::Cache& cache);

  bool is_known();
  /// The source must have just been compiled in nvcc's dialect.
  void remember();

 private:
  std::optional<Digest> key_of_fact();

  AttemptInputs& inputs_;
  cache::Cache& cache_;
  slice::Prelude prelude_;
  Digest key_of_hint_;  ///< A note under this key says that the search for the fact is worth its cost.
};

}  // namespace whittle::compiler
