#include "headers/parsed_source.hpp"

#include <algorithm>

#include "headers/dependency_finder.hpp"
#include "headers/index_builder.hpp"
#include "image/diagnostics.hpp"
#include "slice/directives/gnu_syntax.hpp"
#include "slice/directives/qualifiers.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

// The preprocessor passes unknown pragmas through, so these mark places in its output.
constexpr std::string_view kQualifiersMark = "#pragma whittle_qualifiers\n";
constexpr std::string_view kBodyMark = "#pragma whittle_body\n";
constexpr std::string_view kNameMark = "#pragma whittle_name\n";

std::string without_directives(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with('#')) result += concat(line, " ");
  }
  return std::string(trim(result));
}

}  // namespace

ParsedSource::ParsedSource(const TranslationUnit& input, CompileContext& context)
    : input_(input),
      context_(context),
      prelude_(slice::find_prelude(input.source)),
      index_cache_(context.cache, input, prelude_) {
  const cache::Cached<HeaderIndex> index =
      context.timeline.measure("index", [this] { return index_cache_.find_or_claim(); });
  reused_index_ = index && parse_with(index);
  if (!reused_index_) parse_whole();
}

/// Returns the source after its prelude, and then the name expressions, so that they see the macros in force at its
/// end.
std::string ParsedSource::marked_body(std::string_view body, const std::vector<std::string>& expressions) const {
  std::string text = concat("\n", kBodyMark, "#line ", prelude_.lines + 1, " ", slice::quote(input_.name()), "\n", body,
                            "\n\n", kNameMark);
  for (const std::string& expression : expressions) text += concat(expression, "\n", kNameMark);
  return text;
}

void ParsedSource::add_body(std::string_view text) {
  const auto in_main_file = [](const std::string& /*file*/, uint32_t /*line*/) { return slice::Origin::main; };
  slice::add_pieces(unit_, before(text, kNameMark), in_main_file);
  for (text = after(text, kNameMark); contains(text, kNameMark); text = after(text, kNameMark)) {
    name_expressions_.push_back(without_directives(before(text, kNameMark)));
    slice::add_name_expression(unit_, name_expressions_.back());
  }
  if (name_expressions_.size() != input_.name_expressions().size())
    throw slice::Unsliceable("a name expression is malformed");
}

/// If the body uses no macro but CUDA's qualifiers, this expands it without NVRTC. That run would be a tenth of a small
/// kernel's compile.
std::optional<Preprocessed> ParsedSource::expand_plain_body(const HeaderIndex& index,
                                                            const std::vector<slice::PreludeItem>& defines) const {
  std::set<std::string_view> defined;
  for (const slice::PreludeItem& define : defines) defined.insert(define.macro);
  const auto is_macro = [&](std::string_view name) {
    return index.macros.has(name) || std::ranges::binary_search(index.predefined, name) ||
           (!name.empty() && defined.contains(name));
  };
  std::vector<std::string> texts = input_.name_expressions();
  texts.emplace_back(body());
  for (std::string& text : texts) {
    std::optional<std::string> expanded = slice::expand_qualifiers(text, index.qualifiers, is_macro);
    if (!expanded) return std::nullopt;
    text = std::move(*expanded);
  }
  return Preprocessed{marked_body(texts.back(), {texts.begin(), texts.end() - 1}), {}};
}

std::optional<Preprocessed> ParsedSource::preprocess_body(const HeaderIndex& index,
                                                          const std::vector<slice::PreludeItem>& defines) const {
  toolkit::Program program{.name = input_.name(), .options = input_.code_options()};
  program.options.emplace_back(kSkipBuiltinHeader);
  const std::string marked = marked_body(body(), input_.name_expressions());
  std::vector<std::string_view> texts{marked};
  for (const slice::PreludeItem& define : defines) {
    texts.emplace_back(define.text);
    if (define.text.starts_with('-')) {
      program.options.push_back(define.text);
    } else {
      program.source += define.text + "\n";
    }
  }
  const slice::MacroTable::Needed macros = index.macros.needed_by(texts);
  if (macros.needs_more) return std::nullopt;
  program.source += macros.directives + marked;
  try {
    return preprocess(context_.nvrtc, program);
  } catch (const PreprocessorError&) {
    // The error's lines would point into the recreated macros, so the whole source is preprocessed instead.
    return std::nullopt;
  }
}

bool ParsedSource::parse_with(const cache::Cached<HeaderIndex>& index) {
  const std::vector<slice::PreludeItem> defines = index_cache_.left_out(index.value->vocabulary);
  const std::optional<Preprocessed> preprocessed = context_.timeline.measure("preprocess", [&] {
    std::optional<Preprocessed> text = expand_plain_body(*index.value, defines);
    if (!text) text = preprocess_body(*index.value, defines);
    if (text && input_.is_for_nvcc()) text->text = slice::lower_gnu_syntax(text->text);
    return text;
  });
  if (!preprocessed) return false;
  context_.timeline.measure("slice", [&] {
    unit_ = index.value->unit.copy_with_room(preprocessed->text.size());
    add_body(after(preprocessed->text, kBodyMark));
  });
  log_ = image::join_logs(index.value->log, preprocessed->log);
  index_ = index;
  return true;
}

void ParsedSource::parse_whole() {
  Timeline& timeline = context_.timeline;
  toolkit::Program program = input_.stock_program();
  program.source = concat(input_.source.substr(0, prelude_.length), "\n", kQualifiersMark,
                          join(slice::kQualifiers, ";"), marked_body(body(), input_.name_expressions()));
  std::set<uint32_t> unskippable;
  const Preprocessed preprocessed = timeline.measure("preprocess", [&] {
    context_.clock.let_earlier_writes_settle();
    if (context_.may_fork && prelude_.length != 0)
      forked_listing_.emplace([this] { return make_listings(input_, prelude_, context_.nvrtc); });
    unskippable = unskippable_lines(context_.nvrtc, input_.code_options());
    Preprocessed whole = preprocess(context_.nvrtc, std::move(program));
    if (input_.is_for_nvcc()) whole.text = slice::lower_gnu_syntax(whole.text);
    return whole;
  });
  // NVRTC's front end runs one compile at a time, so the listing must overlap with other work. Long headers are listed
  // while their text is split, and short ones while the slice is in the back end.
  constexpr size_t kLongText = 512 << 10U;
  const std::launch when = preprocessed.text.size() > kLongText ? std::launch::async : std::launch::deferred;
  std::future<HeaderFacts> facts = std::async(when, [this] {
    return context_.timeline.measure("index", [this] {
      return gather_facts(input_, prelude_, context_, forked_listing_ ? forked_listing_->take() : std::nullopt);
    });
  });

  log_ = preprocessed.log;
  HeaderIndex index{.unit = {}, .macros = {}, .vocabulary = {}, .predefined = {}, .qualifiers = {}, .log = log_};
  const std::string expansions = without_directives(before(after(preprocessed.text, kQualifiersMark), kBodyMark));
  for (const std::string_view expansion : split(expansions, ';')) index.qualifiers.emplace_back(trim(expansion));
  timeline.measure("slice", [&] {
    unit_.is_for_nvcc = input_.is_for_nvcc();
    const std::string_view headers = before(preprocessed.text, kQualifiersMark);
    const std::string_view rest = after(preprocessed.text, kBodyMark);
    const slice::OriginOf origin_of = origins_for(input_, context_.installation, unskippable);
    try {
      slice::add_pieces(unit_, headers, origin_of);
      index.unit = unit_;
      add_body(rest);
    } catch (const slice::Unsliceable&) {
      // The last #include may stand inside a function or a namespace. Then the two parts only parse together.
      unit_ = index.unit = {};
      unit_.is_for_nvcc = input_.is_for_nvcc();
      name_expressions_.clear();
      slice::add_pieces(unit_, concat(headers, before(rest, kNameMark)), origin_of);
      add_body(rest.substr(before(rest, kNameMark).size()));
    }
  });
  coming_index_ = std::async(std::launch::async, [this, index = std::move(index), facts = std::move(facts)]() mutable {
    HeaderFacts gathered = facts.get();
    cache::Cached<HeaderIndex> finished = context_.timeline.measure(
        "index", [&] { return finish_index(std::move(index), std::move(gathered), input_, index_cache_); });
    index_cache_.release_claim();
    return finished;
  });
}

void ParsedSource::wait_for_index() {
  if (coming_index_.valid()) index_ = context_.timeline.measure("index", [this] { return coming_index_.get(); });
}

std::shared_ptr<const cache::Dependencies> ParsedSource::dependencies() const {
  slice::SourceScanner scanner = scanner_for(input_);
  scanner.add(input_.source, false);
  return reads_the_clock(scanner) ? nullptr : index_.dependencies;
}

std::string ParsedSource::undefinitions() const {
  std::string directives;
  if (!index_) return directives;
  for (const std::string& macro : index_.value->predefined) {
    if (unit_.names.find(macro) != slice::kNoName) directives += concat("#undef ", macro, "\n");
  }
  return directives;
}

std::string ParsedSource::macro_in_pragma() const {
  if (unit_.pragma_arguments.empty()) return {};
  slice::SourceScanner scanner;
  scanner.add(input_.source, true);
  for (const std::string& option : input_.options.macros) scanner.add("#define " + option.substr(2), true);
  const slice::Vocabulary own = scanner.vocabulary();
  for (const slice::NameId argument : unit_.pragma_arguments) {
    const std::string_view name = unit_.names.spelling(argument);
    if (own.defines(name) || index_.value->vocabulary.defines(name)) return std::string(name);
  }
  return {};
}

}  // namespace whittle::headers
