#include "headers/index_builder.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "headers/dependency_finder.hpp"
#include "headers/embedded.hpp"
#include "headers/source_name.hpp"
#include "support/text.hpp"

namespace whittle::headers {
namespace {

/// The text came from one run of NVRTC and the list of files from another. A header may have gone between the two.
bool lists_every_file(const slice::Unit& unit, const HeaderFacts& facts, const TranslationUnit& input) {
  const std::set<std::string_view> listed(facts.listings.prelude.files.begin(), facts.listings.prelude.files.end());
  return facts.renumbers_lines || std::ranges::all_of(unit.files, [&](const std::string& file) {
           return listed.contains(file) || file == input.name() || file == kBuiltinHeader;
         });
}

/// A system folder also holds the libraries that the user has installed, each in a folder of its own.
bool is_standard_header(std::string_view file, std::string_view system_dir) {
  if (!file.starts_with(system_dir) || !file.substr(system_dir.size()).starts_with('/')) return false;
  if (contains(system_dir, "/c++/")) return true;
  const std::string_view path = file.substr(system_dir.size() + 1);
  constexpr std::array<std::string_view, 6> kFolders{"bits", "sys", "gnu", "linux", "asm", "asm-generic"};
  return contains(path, "/") ? std::ranges::count(kFolders, before(path, "/")) != 0 : path.ends_with(".h");
}

}  // namespace

Listings make_listings(const TranslationUnit& input, const slice::Prelude& prelude, const toolkit::Nvrtc& nvrtc) {
  toolkit::Program program = input.stock_program();
  program.source.resize(prelude.length);
  program.source += '\n';
  return {list_files_and_macros(nvrtc, std::move(program)), unskippable_macros(nvrtc, input.code_options())};
}

HeaderFacts gather_facts(const TranslationUnit& input, const slice::Prelude& prelude, const CompileContext& context,
                         std::optional<Listings> listings) {
  HeaderFacts facts;
  slice::SourceScanner scanner = scanner_for(input);
  scanner.add(context.nvrtc().builtin_header(), true);
  facts.listings = listings ? std::move(*listings) : make_listings(input, prelude, context.nvrtc());
  facts.dependencies = find_dependencies(input, facts.listings.prelude.files, context.clock, scanner);
  for (const slice::PreludeItem& item : prelude.items) {
    if (item.macro.empty()) scanner.add(item.text, true);
  }

  scanner.add(facts.listings.unskippable_macros, true);  // Their values can be pasted too.
  facts.vocabulary = scanner.vocabulary();
  facts.vocabulary.is_complete = !context.nvrtc().builtin_header().empty();
  if (reads_the_clock(scanner)) facts.dependencies.reset();
  facts.hazards = scanner.hazards();
  facts.renumbers_lines = scanner.renumbers_lines();
  facts.defeats_index = scanner.defeats_macro_list() || scanner.may_have_misread(input.requested.year_of_standard());
  return facts;
}

cache::Cached<HeaderIndex> finish_index(HeaderIndex index, HeaderFacts facts, const TranslationUnit& input,
                                        const slice::Prelude& prelude, const IndexCache& index_cache) {
  if (!lists_every_file(index.unit, facts, input)) facts.dependencies.reset();
  index.vocabulary = std::move(facts.vocabulary);
  index.hazards = std::move(facts.hazards);
  std::vector<std::string> left_out;
  for (const slice::PreludeItem& item : index_cache.left_out(index.vocabulary)) left_out.push_back(item.macro);
  index.macros = slice::MacroTable(facts.listings.unskippable_macros, facts.listings.prelude.macros, left_out);
  index.predefined = slice::MacroTable("", facts.listings.unskippable_macros, {});
  index.learning_key = input.start_key().add("learned bodies").add(build_identity()).add(index.unit.text).finish();
  // The log is that of the whole source, and after a #line it no longer shows which warnings are the headers'.
  const bool may_warn_of_source = facts.renumbers_lines && !index.log.empty();
  const bool serves_others = !index.unit.pieces.empty() && !may_warn_of_source && !facts.defeats_index &&
                             !names_source(index, prelude, input.name());
  cache::Cached<HeaderIndex> finished{std::make_shared<HeaderIndex>(std::move(index)), nullptr};
  if (facts.dependencies) finished.dependencies = std::make_shared<cache::Dependencies>(std::move(*facts.dependencies));
  if (finished.dependencies && serves_others) index_cache.insert(finished);
  return finished;
}

slice::OriginOf origins_for(const TranslationUnit& input, const toolkit::Installation& installation,
                            uint32_t first_skippable_line) {
  std::vector<std::string> toolkit_prefixes;
  for (const auto* folders : {&input.requested.include_dirs, &input.system_dirs}) {
    for (const std::string& folder : *folders) {
      for (const std::string& part : installation.toolkit_parts_of(folder))
        toolkit_prefixes.push_back(path_in(folder, part));
    }
  }
  return [&input, first_skippable_line, toolkit_prefixes](const std::string& file, uint32_t line) {
    if (file == kBuiltinHeader)
      return line < first_skippable_line ? slice::Origin::unskippable : slice::Origin::builtin;
    if (input.own_headers.contains(file)) return slice::Origin::stand_in;
    if (file == input.name()) return slice::Origin::main;
    const auto holds_file = [&file](const std::string& prefix) { return file.starts_with(prefix); };
    if (std::ranges::any_of(toolkit_prefixes, holds_file)) return slice::Origin::toolkit;
    const auto has_as_standard = [&file](const std::string& folder) { return is_standard_header(file, folder); };
    return std::ranges::any_of(input.system_dirs, has_as_standard) ? slice::Origin::standard : slice::Origin::user;
  };
}

}  // namespace whittle::headers
