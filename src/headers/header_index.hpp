#pragma once

#include "cache/cache.hpp"
#include "headers/translation_unit.hpp"
#include "slice/directives/macros.hpp"
#include "slice/directives/prelude.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/directives/vocabulary.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::headers {

/// The built-in header and a source's prelude, preprocessed and split, with the macros that they leave defined.
struct HeaderIndex {
  slice::Unit unit;
  slice::MacroTable macros;
  slice::Vocabulary vocabulary;
  slice::MacroTable predefined;  ///< These macros exist even without the built-in header.
  std::string log;               ///< This holds the preprocessor's warnings.
  slice::PreprocessingHazards hazards{};
  Digest learning_key{};  ///< What compiles learn about these very pieces is stored under this key.

  friend void fields(auto& archive, HeaderIndex& i) {
    archive(i.unit, i.macros, i.vocabulary, i.predefined, i.log, i.hazards, i.learning_key);
  }
};

/// Hashes the options and the prelude, apart from their defines. Only sources that agree in this can share an index.
Digest key_of_prelude(const TranslationUnit& input, const slice::Prelude& prelude);

/// Finds and stores the index for one translation unit. The index's key leaves out the defines that the headers never
/// mention, so that the variants of a sweep share one index.
class IndexCache {
 public:
  IndexCache(cache::Cache& cache, const TranslationUnit& input, const slice::Prelude& prelude);

  /// Waits briefly if another thread or worker is building the index. After a miss, the others wait for this object in
  /// turn, until it is destroyed or release_claim is called.
  cache::Cached<HeaderIndex> find_or_claim();
  cache::Cached<HeaderIndex> find() const { return find(likely_key()); }
  void insert(const cache::Cached<HeaderIndex>& index) const;
  void release_claim() { claim_ = {}; }

  /// Returns the -D options and #define lines that an index with this vocabulary does not hold.
  std::vector<slice::PreludeItem> left_out(const slice::Vocabulary& vocabulary) const;

  const Digest& key_without_defines() const { return key_without_defines_; }
  Digest key_for(const slice::Vocabulary& vocabulary) const;

 private:
  Digest likely_key() const;
  cache::Cached<HeaderIndex> find(const Digest& key) const;

  cache::Cache& cache_;
  const TranslationUnit& input_;
  std::vector<slice::PreludeItem> items_;  ///< The -D and -U options come first, and then the prelude.
  Digest key_without_defines_;
  cache::Claim claim_;
};

}  // namespace whittle::headers
