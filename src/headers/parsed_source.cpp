#include "headers/parsed_source.hpp"

#include <sched.h>

#include <algorithm>

#include "headers/dependency_finder.hpp"
#include "headers/index_builder.hpp"
#include "image/diagnostics.hpp"
#include "slice/directives/expander.hpp"
#include "slice/directives/gnu_syntax.hpp"
#include "slice/syntax/bracket_repair.hpp"
#include "slice/syntax/lexer.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

// The preprocessor passes unknown pragmas through, so these mark places in its output.
constexpr std::string_view kBodyMark = "#pragma whittle_body\n";
constexpr std::string_view kNameMark = "#pragma whittle_name\n";
constexpr std::string_view kRecreatedMacros = "whittle/recreated_macros";

std::string without_directives(std::string_view text) {
  std::string result;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with('#')) result += concat(line, " ");
  }
  return std::string(trim(result));
}

std::string marked_names(const std::vector<std::string>& expressions) {
  std::string text(kNameMark);
  for (const std::string& expression : expressions) text += concat(expression, "\n", kNameMark);
  return text;
}

/// Keeps this thread from taking the core of the one that compiles, as it otherwise does each time it wakes.
void yield_to_the_compile() {
  const sched_param no_priority{};
  ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
}

/// NVRTC rejects a source that includes its own name, even if that name led another source to a header.
bool has_header_named(const slice::Unit& unit, const std::string& name) {
  const auto file = static_cast<size_t>(std::ranges::find(unit.files, name) - unit.files.begin());
  return file != unit.files.size() && std::ranges::any_of(unit.pieces, [file](const slice::Piece& piece) {
           return piece.name_location.file == file && piece.origin == slice::Origin::user;
         });
}

}  // namespace

ParsedSource::ParsedSource(const TranslationUnit& input, CompileContext& context, Brackets brackets)
    : input_(input),
      context_(context),
      prelude_(slice::find_prelude(input.source)),
      index_cache_(context.cache, input, prelude_) {
  slice::SourceScanner scanner = scanner_for(input);
  scanner.add(input.source, false);
  reads_the_clock_ = reads_the_clock(scanner);
  const bool may_use_index = !scanner.may_have_misread(input.requested.year_of_standard());
  const cache::Cached<HeaderIndex> index = context.timeline.measure(
      "index", [&] { return may_use_index ? index_cache_.find_or_claim() : cache::Cached<HeaderIndex>(); });
  reused_index_ = index && !has_header_named(index.value->unit, input.name()) && parse_with(index, brackets);
  if (reused_index_) return;
  if (brackets == Brackets::unbalanced) throw slice::Unsliceable("its prelude has no index");
  parse_whole();
}

/// Returns the source after its prelude, and then the name expressions, so that they see the macros in force at its
/// end.
std::string ParsedSource::marked_body(std::string_view body, const std::vector<std::string>& expressions) const {
  return concat("\n", kBodyMark, "#line ", prelude_.lines + 1, " ", slice::quote(input_.name()), "\n", body, "\n\n",
                marked_names(expressions));
}

void ParsedSource::add_body(std::string_view text) {
  const auto in_main_file = [](const std::string& /*file*/, uint32_t /*line*/) { return slice::Origin::main; };
  slice::add_pieces(unit_, before(text, kNameMark), in_main_file);
  for (text = after(text, kNameMark); contains(text, kNameMark); text = after(text, kNameMark)) {
    if (!before(text, kNameMark).ends_with('\n')) break;  // A backslash has joined the mark to the expression.
    name_expressions_.push_back(without_directives(before(text, kNameMark)));
    slice::add_name_expression(unit_, name_expressions_.back());
  }
  if (name_expressions_.size() != input_.name_expressions().size())
    throw slice::Unsliceable("a name expression is malformed");
}

/// Most bodies need so little of the preprocessor that NVRTC need not run, nor even be loaded.
std::optional<Preprocessed> ParsedSource::expand_plain_body(const HeaderIndex& index,
                                                            const std::vector<slice::PreludeItem>& defines) const {
  std::vector<std::string> texts;
  std::ranges::transform(defines, std::back_inserter(texts), [](const slice::PreludeItem& define) {
    return define.text.starts_with('-') ? slice::as_definition(define.text) : define.text;
  });
  texts.emplace_back(body());
  std::ranges::move(input_.name_expressions(), std::back_inserter(texts));
  const std::optional<std::vector<std::string>> expanded = slice::expand_macros(texts, index.predefined, index.macros);
  if (!expanded) return std::nullopt;
  const auto expanded_body = expanded->begin() + std::ssize(defines);
  return Preprocessed{marked_body(*expanded_body, {expanded_body + 1, expanded->end()}), {}};
}

/// Returns nothing if a diagnostic may point into the recreated macros. Only the whole source shows where those stood.
std::optional<Preprocessed> ParsedSource::preprocess_body(const HeaderIndex& index,
                                                          const std::vector<slice::PreludeItem>& defines) const {
  toolkit::Program program{.source = concat("#line 1 ", slice::quote(kRecreatedMacros), "\n"),
                           .name = input_.name(),
                           .options = input_.code_options()};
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
  const toolkit::Nvrtc& nvrtc = context_.nvrtc();
  try {
    Preprocessed preprocessed = context_.timeline.measure("preprocess", [&] { return preprocess(nvrtc, program); });
    return contains(preprocessed.log, kRecreatedMacros) ? std::nullopt : std::optional(std::move(preprocessed));
  } catch (const PreprocessorError&) {
    return std::nullopt;
  }
}

std::string ParsedSource::repair_brackets(std::string_view marked) {
  unbalanced_body_ = before(marked, kNameMark);
  return concat(slice::with_balanced_brackets(unbalanced_body_), "\n", marked.substr(unbalanced_body_.size()));
}

bool ParsedSource::parse_with(const cache::Cached<HeaderIndex>& index, Brackets brackets) {
  const std::vector<slice::PreludeItem> defines = index_cache_.left_out(index.value->vocabulary);
  std::optional<Preprocessed> preprocessed =
      context_.timeline.measure("preprocess", [&] { return expand_plain_body(*index.value, defines); });
  if (!preprocessed) preprocessed = preprocess_body(*index.value, defines);
  if (!preprocessed) return false;
  if (input_.is_for_nvcc()) preprocessed->text = slice::lower_gnu_syntax(preprocessed->text);
  context_.timeline.measure("slice", [&] {
    unit_ = index.value->unit.copy_with_room(preprocessed->text.size());
    const std::string_view marked = after(preprocessed->text, kBodyMark);
    if (brackets == Brackets::balanced) return add_body(marked);
    add_body(repair_brackets(marked));
    if (unit_.lasting_pragmas.size() != index.value->unit.lasting_pragmas.size())
      throw slice::Unsliceable("its pragmas would come twice");
  });
  log_ = image::join_logs(index.value->log, preprocessed->log);
  index_ = index;
  return true;
}

/// Returns NVRTC once it may read the headers. Loading it usually takes as long as they need to settle.
const toolkit::Nvrtc& ParsedSource::settled_nvrtc() {
  const toolkit::Nvrtc& nvrtc = context_.nvrtc();
  if (input_.may_include_files()) context_.clock.let_earlier_writes_settle();
  return nvrtc;
}

void ParsedSource::parse_whole() {
  Timeline& timeline = context_.timeline;
  toolkit::Program program = input_.stock_program();
  program.source = input_.source.substr(0, prelude_.length) + marked_body(body(), input_.name_expressions());
  // A process that has loaded NVRTC takes milliseconds to fork, and one that has not takes almost none.
  if (context_.may_fork) forked_listing_.emplace([this] { return make_listings(input_, prelude_, settled_nvrtc()); });
  const toolkit::Nvrtc& nvrtc = settled_nvrtc();
  const Preprocessed preprocessed = timeline.measure("preprocess", [&] {
    Preprocessed whole = preprocess(nvrtc, std::move(program));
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
  HeaderIndex index{.unit = {}, .macros = {}, .vocabulary = {}, .predefined = {}, .log = log_};
  timeline.measure("slice", [&] {
    slice::Unit empty;
    empty.names = slice::NameTable(input_.requested.year_of_standard());
    empty.is_for_nvcc = input_.is_for_nvcc();
    empty.emits_static_locals = !input_.is_for_nvcc() && !nvrtc.release().is_at_least(12, 4);
    unit_ = empty;
    const std::string_view headers = before(preprocessed.text, kBodyMark);
    const std::string_view rest = after(preprocessed.text, kBodyMark);
    const slice::OriginOf origin_of = origins_for(input_, context_.installation, first_skippable_line(nvrtc));
    try {
      slice::add_pieces(unit_, headers, origin_of);
      index.unit = unit_;
      add_body(rest);
    } catch (const slice::Unsliceable&) {
      // The last #include may stand inside a function or a namespace, or end in a pragma for the source's first
      // declaration. Then the two parts only parse together.
      unit_ = index.unit = empty;
      name_expressions_.clear();
      slice::add_pieces(unit_, concat(headers, before(rest, kNameMark)), origin_of);
      add_body(rest.substr(before(rest, kNameMark).size()));
    }
  });
  coming_index_ = std::async(std::launch::async, [this, index = std::move(index), facts = std::move(facts)]() mutable {
    yield_to_the_compile();
    HeaderFacts gathered = facts.get();
    cache::Cached<HeaderIndex> finished = context_.timeline.measure(
        "index", [&] { return finish_index(std::move(index), std::move(gathered), input_, prelude_, index_cache_); });
    index_cache_.release_claim();
    return finished;
  });
}

void ParsedSource::wait_for_index() {
  if (coming_index_.valid()) index_ = context_.timeline.measure("index", [this] { return coming_index_.get(); });
}

std::shared_ptr<const cache::Dependencies> ParsedSource::dependencies() const {
  return reads_the_clock_ ? nullptr : index_.dependencies;
}

std::string ParsedSource::undefinitions() const {
  std::string directives;
  if (!index_) return directives;
  std::vector<std::string> macros = index_.value->predefined.names();
  for (const std::string& option : input_.options.macros) {
    if (is_for_compiler_proper(option)) macros.emplace_back(before(before(after(option, "-D"), "="), "("));
  }
  for (const std::string& macro : macros) {
    if (unit_.names.find(macro) != slice::kNoName) directives += concat("#undef ", macro, "\n");
  }
  return directives;
}

std::string ParsedSource::what_preprocessing_lost() const {
  slice::SourceScanner scanner;
  scanner.add(input_.source, true);
  for (const std::string& option : input_.options.macros) scanner.add("#define " + option.substr(2), true);
  const slice::Vocabulary own = scanner.vocabulary();
  const auto is_macro = [&](std::string_view name) {
    return own.defines(name) || index_.value->vocabulary.defines(name);
  };
  for (const slice::NameId argument : unit_.pragma_arguments) {
    const std::string_view name = unit_.names.spelling(argument);
    if (is_macro(name)) return concat("a pragma uses the macro ", name);
  }
  for (const slice::PreprocessingHazards* hazards : {&scanner.hazards(), &index_.value->hazards}) {
    const auto caller = std::ranges::find_if(hazards->callers_around_pragmas, is_macro);
    if (caller != hazards->callers_around_pragmas.end())
      return concat("a #pragma stands in the arguments of the macro ", *caller);
    if (hazards->has_trigraph && input_.requested.has_trigraphs()) return "it has a trigraph";
  }
  return {};
}

}  // namespace whittle::headers
