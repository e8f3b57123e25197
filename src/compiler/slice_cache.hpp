#pragma once

#include "compiler/slice_compiler.hpp"

// NVRTC's output is stored under the tokens that it was given, so a hit is exact by construction. Which tokens those
// are depends on what had been learned at the time, so a *recipe* is stored too, under the tokens of the user's roots.
// It says which bodies that compile had. A lookup cuts today's source by the recipe, and looks the result up. A recipe
// that is stale or wrong can therefore only cause a miss.

namespace whittle::compiler {

class SliceCache {
 public:
  /// The arguments must outlive this object.
  SliceCache(const headers::ParsedSource& parsed, const headers::TranslationUnit& input, const slice::Policy& policy,
             const Measurements& measurements, cache::SliceStore& store);

  /// The log of a hit names today's files and lines.
  std::optional<CompiledSlice> find() const;
  /// The compile must have succeeded.
  void insert(const CompiledSlice& compiled) const;
  /// Stores only the recipe of a compile whose code is stored already. That compile may have kept more than this
  /// cache's policy asks for.
  void insert_recipe(const CompiledSlice& compiled) const;

 private:
  Digest key_of_code(const std::vector<SliceRound>& rounds, std::string& last_text) const;

  const headers::ParsedSource& parsed_;
  const headers::TranslationUnit& input_;
  const slice::Policy policy_;
  cache::SliceStore& store_;
  Digest key_of_options_;
  Digest key_of_recipe_;
};

}  // namespace whittle::compiler
