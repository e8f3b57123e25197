#pragma once

#include "headers/compile_context.hpp"
#include "headers/forked_listing.hpp"
#include "headers/header_index.hpp"
#include "headers/preprocessor.hpp"
#include "slice/symbols/splitter.hpp"

namespace whittle::headers {

/// The first compile does not need these parts of an index, so they are made beside it.
struct HeaderFacts {
  Listings listings;
  slice::Vocabulary vocabulary;
  slice::PreprocessingHazards hazards;
  std::optional<cache::Dependencies> dependencies;  ///< This is empty if nothing may be stored.
  bool renumbers_lines = false;
  bool defeats_index = false;  ///< The files have an effect that an index cannot hold.
};

Listings make_listings(const TranslationUnit& input, const slice::Prelude& prelude, const toolkit::Nvrtc& nvrtc);

/// Makes the listings itself unless they are given.
HeaderFacts gather_facts(const TranslationUnit& input, const slice::Prelude& prelude, const CompileContext& context,
                         std::optional<Listings> listings);

/// Completes `index`, which holds its unit and its log, and stores it where it can serve other sources.
cache::Cached<HeaderIndex> finish_index(HeaderIndex index, HeaderFacts facts, const TranslationUnit& input,
                                        const slice::Prelude& prelude, const IndexCache& index_cache);

/// Tells the built-in header, the toolkit's, the user's and the source apart. `input` must outlive it.
slice::OriginOf origins_for(const TranslationUnit& input, const toolkit::Installation& installation,
                            uint32_t first_skippable_line);

}  // namespace whittle::headers
