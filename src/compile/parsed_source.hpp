#pragma once

#include <future>

#include "compile/forked_listing.hpp"
#include "compile/header_index.hpp"
#include "compile/workshop.hpp"

namespace whittle::compile {

/// A job's source and headers as pieces. The headers come from an index where one fits.
/// Otherwise NVRTC preprocesses them, and an index is finished and stored while the caller goes on.
class ParsedSource {
 public:
  /// Throws PreprocessorError or Unsliceable. The arguments must outlive this object.
  ParsedSource(const Job& job, Workshop& workshop);
  ParsedSource(const ParsedSource&) = delete;
  ParsedSource& operator=(const ParsedSource&) = delete;

  const slice::Unit& unit() const { return unit_; }
  /// The job's name expressions, with their macros expanded.
  const std::vector<std::string>& name_expressions() const { return name_expressions_; }
  /// The preprocessor's warnings.
  const std::string& log() const { return log_; }
  bool reused_index() const { return reused_index_; }

  /// The rest is complete only after this.
  void wait_for_index();
  const HeaderIndex& index() const { return *index_.value; }
  /// A slice is preprocessed again. A predefined name that is still in it had been undefined, and must stay so.
  std::string undefinitions() const;
  /// Null where the result must not be stored.
  std::shared_ptr<const cache::Dependencies> dependencies() const;
  /// A macro in a pragma, which the preprocessor leaves for the compiler proper to expand. Empty if there is none.
  std::string macro_in_pragma() const;

 private:
  bool parse_with(const cache::Cached<HeaderIndex>& index);
  void parse_whole();
  std::string marked_body(std::string_view body, const std::vector<std::string>& expressions) const;
  std::optional<Preprocessed> expand_plain_body(const HeaderIndex& index,
                                                const std::vector<slice::PreludeItem>& defines) const;
  std::optional<Preprocessed> preprocess_body(const HeaderIndex& index,
                                              const std::vector<slice::PreludeItem>& defines) const;
  std::string_view body() const { return std::string_view(job_.source).substr(prelude_.length); }
  void add_body(std::string_view text);

  const Job& job_;
  Workshop& workshop_;
  slice::Prelude prelude_;
  IndexSlot slot_;
  slice::Unit unit_;
  std::vector<std::string> name_expressions_;
  std::string log_;
  bool reused_index_ = false;
  cache::Cached<HeaderIndex> index_;
  std::optional<ForkedListing> forked_listing_;
  std::future<cache::Cached<HeaderIndex>> coming_index_;  ///< Last, so that its thread ends before the rest goes.
};

}  // namespace whittle::compile
