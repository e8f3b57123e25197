#include "compiler/slice_cache.hpp"

#include "cache/revision.hpp"
#include "headers/sliced_program.hpp"
#include "image/diagnostics.hpp"
#include "image/movable_log.hpp"
#include "slice/reach/roots.hpp"
#include "slice/symbols/piece_label.hpp"
#include "support/archive.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

/// Holds the choices of one SliceRound, in terms that outlast edits.
struct RecipeStep {
  slice::HostCode host_code = slice::HostCode::absent;
  bool keeps_users_headers = false;
  slice::BodyChoice::Others others = slice::BodyChoice::Others::open;
  std::vector<slice::PieceLabel> listed;
  std::vector<slice::PieceLabel> rejected;

  friend void fields(auto& archive, RecipeStep& s) {
    archive(s.host_code, s.keeps_users_headers, s.others, s.listed, s.rejected);
  }
};

using Recipe = std::vector<RecipeStep>;

/// Changing this needs a new cache::kResultRevision.
struct StoredCode {
  NvrtcOutput generated;  ///< Its log is empty.
  image::MovableLog log;
  std::optional<std::string> file_name;  ///< This is set if symbols are named after the source's file.

  friend void fields(auto& archive, StoredCode& c) {
    toolkit::ProgramOutput& output = c.generated.output;
    archive(output.ptx, output.cubin, output.ltoir, output.lowered_names, c.generated.resources, c.log, c.file_name);
  }
};

RecipeStep step_of(const SliceRound& round, const slice::Unit& unit) {
  std::vector<slice::PieceId> listed;
  for (slice::PieceId id = 0; id < round.bodies.listed.size(); ++id) {
    if (round.bodies.listed[id]) listed.push_back(id);
  }
  return {round.host_code, round.keeps_users_headers, round.bodies.others, label_pieces(unit, listed),
          label_pieces(unit, round.bodies.rejected)};
}

SliceRound follow_step(const RecipeStep& step, const slice::Unit& unit, slice::Policy policy) {
  slice::BodyChoice bodies{std::vector<bool>(unit.pieces.size()), step.others,
                           find_labelled_pieces(unit, step.rejected)};
  for (const slice::PieceId id : find_labelled_pieces(unit, step.listed)) bodies.listed[id] = true;
  policy.host_code = step.host_code;
  policy.keeps_users_headers |= step.keeps_users_headers;
  slice::Slice slice = slice::reach(unit, policy, bodies);
  return {step.host_code, policy.keeps_users_headers, std::move(bodies), std::move(slice)};
}

bool is_named_after_file(const toolkit::ProgramOutput& output) {
  const std::string names = join(output.lowered_names, " ");
  const auto spells = [&](std::string_view mark) { return contains(output.ptx, mark) || contains(names, mark); };
  return spells("_INTERNAL_") || spells("_GLOBAL__N_");
}

}  // namespace

SliceCache::SliceCache(const headers::ParsedSource& parsed, const headers::TranslationUnit& input,
                       const slice::Policy& policy, const Measurements& measurements, cache::SliceStore& store)
    : parsed_(parsed), input_(input), policy_(policy), store_(store) {
  Hasher hasher;
  hasher.add(cache::kResultRevision).add(input.nvrtc_identity).add_all(headers::sliced_options(input));
  hasher.add_all(parsed.name_expressions());
  hasher.add(measurements.resources ? "with resources" : "").add(input.has_stand_ins ? "with stand-ins" : "");
  key_of_options_ = hasher.add(input.code_holds_paths() ? input.paths.digest() : Digest()).finish();

  const slice::Unit& unit = parsed.unit();
  const std::vector<slice::Rule> roots = find_roots(unit, policy, slice::HostPieces(unit, policy));
  Hasher of_roots;
  of_roots.add("recipe").add(key_of_options_);
  for (slice::PieceId id = 0; id < roots.size(); ++id) {
    if (is_root(roots[id]) && unit.pieces[id].is_users()) slice::add_tokens(of_roots, unit.text_of(unit.pieces[id]));
  }
  key_of_recipe_ = of_roots.finish();
}

/// The errors of each round decide what the next one leaves out, so all of them are in the key.
Digest SliceCache::key_of_code(const std::vector<SliceRound>& rounds, std::string& last_text) const {
  Hasher hasher;
  hasher.add("code").add(key_of_options_);
  for (const SliceRound& round : rounds) {
    slice::MappedSlice written = slice::write_mapped_slice(parsed_.unit(), round.slice);
    const bool aligns = headers::needs_alignment(input_, parsed_.unit(), round.slice);
    // LTO-IR holds line numbers even without -lineinfo.
    if (aligns || input_.requested.link_time_optimized || contains(written.text, "__builtin_FILE")) {
      last_text = headers::sliced_program(input_, parsed_, round.slice, aligns).source;
      hasher.add("with positions").add(last_text);
    } else {
      slice::add_tokens(hasher, written, input_.name());
      last_text = std::move(written.text);
    }
  }
  return hasher.finish();
}

std::optional<CompiledSlice> SliceCache::find() const {
  const std::optional<cache::SliceEntry> of_recipe = store_.find_slice_entry(key_of_recipe_);
  const Recipe recipe = of_recipe ? decode<Recipe>(of_recipe->payload).value_or(Recipe()) : Recipe();
  if (recipe.empty() || recipe[0].host_code != input_.host_code) return std::nullopt;
  CompiledSlice found;
  for (const RecipeStep& step : recipe) found.rounds.push_back(follow_step(step, parsed_.unit(), policy_));

  const std::optional<cache::SliceEntry> of_code = store_.find_slice_entry(key_of_code(found.rounds, found.text));
  std::optional<StoredCode> code = of_code ? decode<StoredCode>(of_code->payload) : std::nullopt;
  if (!of_code || !code || (code->file_name && *code->file_name != name_of(input_.name()))) return std::nullopt;
  std::optional<std::string> log = code->log.print_for(found.text);
  // The log quotes the lines of the first compile, until today's are put in their place.
  slice::SourceAligner aligner = headers::aligner_for(input_);
  if (!log || !image::restore_source_lines(*log, aligner).is_exact) return std::nullopt;
  found.generated = std::move(code->generated);
  found.generated.output.log = std::move(*log);
  found.cache = of_code->outcome;
  return found;
}

void SliceCache::insert(const CompiledSlice& compiled) const {
  std::optional<image::MovableLog> log = image::MovableLog::from(compiled.generated.output.log, compiled.text);
  if (!log) return;
  StoredCode code{compiled.generated, std::move(*log), std::nullopt};
  if (is_named_after_file(code.generated.output)) code.file_name = name_of(input_.name());
  std::string text;
  store_.insert_slice_entry(key_of_code(compiled.rounds, text), encode(code));
  insert_recipe(compiled);
}

void SliceCache::insert_recipe(const CompiledSlice& compiled) const {
  Recipe recipe;
  for (const SliceRound& round : compiled.rounds) recipe.push_back(step_of(round, parsed_.unit()));
  store_.insert_slice_entry(key_of_recipe_, encode(recipe));
}

}  // namespace whittle::compiler
