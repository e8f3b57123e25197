#pragma once

#include "compile/forked_listing.hpp"
#include "compile/header_index.hpp"
#include "compile/preprocessor.hpp"
#include "compile/workshop.hpp"
#include "slice/splitter.hpp"

namespace whittle::compile {

/// The parts of an index that the first compile does not need, so that they can be made beside it.
struct HeaderFacts {
  Listings listings;
  slice::Vocabulary vocabulary;
  std::optional<cache::Dependencies> dependencies;  ///< Empty where nothing may be stored.
  bool renumbers_lines = false;
  bool names_the_source = false;  ///< Through __BASE_FILE__.
};

Listings make_listings(const Job& job, const slice::Prelude& prelude, const toolkit::Nvrtc& nvrtc);

/// Makes the listings itself unless they are given.
HeaderFacts gather_facts(const Job& job, const slice::Prelude& prelude, const Workshop& workshop,
                         std::optional<Listings> listings);

/// Completes `index`, which holds its unit and its log, and stores it where it can serve other sources.
cache::Cached<HeaderIndex> finish_index(HeaderIndex index, HeaderFacts facts, const Job& job, const IndexSlot& slot);

/// Tells the built-in header, the toolkit's, the user's and the source apart. The arguments must outlive it.
slice::OriginOf origins_for(const Job& job, const toolkit::Installation& installation,
                            const std::set<uint32_t>& resident);

}  // namespace whittle::compile
