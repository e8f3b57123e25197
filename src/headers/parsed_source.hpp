#pragma once

#include <future>

#include "headers/compile_context.hpp"
#include "headers/forked_listing.hpp"
#include "headers/header_index.hpp"

namespace whittle::headers {

enum class Brackets {
  balanced,
  unbalanced,  ///< The source has a typo after its prelude. It is split only so that a slice can show the error.
};

/// Holds a source and its headers, split into pieces. The headers come from an index if one fits.
/// Otherwise NVRTC preprocesses them, and an index is finished and stored while the caller goes on.
class ParsedSource {
 public:
  /// Throws PreprocessorError or Unsliceable. The arguments must outlive this object.
  ParsedSource(const TranslationUnit& input, CompileContext& context, Brackets brackets = Brackets::balanced);
  ParsedSource(const ParsedSource&) = delete;
  ParsedSource& operator=(const ParsedSource&) = delete;

  const slice::Unit& unit() const { return unit_; }
  slice::Unit take_unit() && { return std::move(unit_); }
  /// Returns the input's name expressions, with their macros expanded.
  const std::vector<std::string>& name_expressions() const { return name_expressions_; }
  /// Returns the preprocessor's warnings.
  const std::string& log() const { return log_; }
  bool reused_index() const { return reused_index_; }
  /// With Brackets::unbalanced, this is the preprocessed text after the prelude. The unit has a repaired copy of it.
  const std::string& unbalanced_body() const { return unbalanced_body_; }

  /// The functions below give complete answers only after this one has been called.
  void wait_for_index();
  bool has_index() const { return static_cast<bool>(index_); }
  const HeaderIndex& index() const { return *index_.value; }
  /// Returns #undef lines to put before the slice, which NVRTC preprocesses again. If a predefined name is still in the
  /// text, the source had undefined it, and it must stay undefined.
  std::string undefinitions() const;
  /// Returns null if the result must not be stored.
  std::shared_ptr<const cache::Dependencies> dependencies() const;
  /// Says why the preprocessed text may not mean what the source does, or returns empty text. For one, the preprocessor
  /// leaves a macro in a pragma for the compiler to expand, and a slice no longer defines it. This needs the index.
  std::string what_preprocessing_lost() const;

 private:
  bool parse_with(const cache::Cached<HeaderIndex>& index, Brackets brackets);
  void parse_whole();
  const toolkit::Nvrtc& settled_nvrtc();
  std::string marked_body(std::string_view body, const std::vector<std::string>& expressions) const;
  std::optional<Preprocessed> expand_plain_body(const HeaderIndex& index,
                                                const std::vector<slice::PreludeItem>& defines) const;
  std::optional<Preprocessed> preprocess_body(const HeaderIndex& index,
                                              const std::vector<slice::PreludeItem>& defines) const;
  std::string repair_brackets(std::string_view marked);
  std::string_view body() const { return std::string_view(input_.source).substr(prelude_.length); }
  void add_body(std::string_view text);

  const TranslationUnit& input_;
  CompileContext& context_;
  slice::Prelude prelude_;
  IndexCache index_cache_;
  slice::Unit unit_;
  std::vector<std::string> name_expressions_;
  std::string log_;
  std::string unbalanced_body_;
  bool reused_index_ = false;
  bool reads_the_clock_ = false;
  cache::Cached<HeaderIndex> index_;
  std::optional<ForkedListing> forked_listing_;
  /// This comes last, so that its thread ends before the other members go.
  std::future<cache::Cached<HeaderIndex>> coming_index_;
};

}  // namespace whittle::headers
