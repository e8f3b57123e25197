#pragma once

#include "cache/cache.hpp"
#include "compile/job.hpp"
#include "slice/macros.hpp"
#include "slice/prelude.hpp"
#include "slice/unit.hpp"
#include "slice/vocabulary.hpp"

namespace whittle::compile {

/// The built-in header and a source's prelude, preprocessed and split, with the macros that they leave defined.
struct HeaderIndex {
  slice::Unit unit;
  slice::MacroTable macros;
  slice::Vocabulary vocabulary;
  std::vector<std::string> predefined;  ///< Macros that exist even without the built-in header.
  std::vector<std::string> qualifiers;  ///< What each of slice::kQualifiers expands to.
  std::string log;                      ///< The preprocessor's warnings.

  friend void fields(auto& archive, HeaderIndex& i) {
    archive(i.unit, i.macros, i.vocabulary, i.predefined, i.qualifiers, i.log);
  }
};

/// Finds and stores the index for one job. Its key leaves out the defines that the headers never mention.
class IndexSlot {
 public:
  IndexSlot(cache::Cache& cache, const Job& job, const slice::Prelude& prelude);

  cache::Cached<HeaderIndex> find() const { return find(true); }
  void insert(const cache::Cached<HeaderIndex>& index) const;

  /// The -D options and #define lines that an index with this vocabulary does not hold.
  std::vector<slice::PreludeItem> left_out(const slice::Vocabulary& vocabulary) const;

 private:
  cache::Cached<HeaderIndex> find(bool may_wait) const;
  Digest key_for(const slice::Vocabulary& vocabulary) const;

  cache::Cache& cache_;
  const Job& job_;
  std::vector<slice::PreludeItem> items_;  ///< The options, then the prelude.
  Digest key_without_defines_;
};

}  // namespace whittle::compile
