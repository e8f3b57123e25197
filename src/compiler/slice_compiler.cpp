#include "compiler/slice_compiler.hpp"

#include <algorithm>
#include <set>

#include "dialect/host_code_errors.hpp"
#include "headers/sliced_program.hpp"
#include "image/diagnostics.hpp"
#include "slice/emit/listing.hpp"
#include "slice/emit/wires.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::compiler {
namespace {

using Others = slice::BodyChoice::Others;

/// Tells whether any wire could ever stand in this slice.
bool has_something_to_learn(const slice::Unit& unit, const slice::Slice& slice) {
  for (slice::PieceId id = 0; id < slice.size(); ++id) {
    const bool could_be_wired = slice[id].is_kept() && unit.pieces[id].wire != slice::Wire::none;
    if (could_be_wired || slice[id].operand_check != slice::OperandCheck::none) return true;
  }
  return false;
}

class SliceCompiler {
 public:
  SliceCompiler(headers::ParsedSource& parsed, const headers::TranslationUnit& input, const slice::Policy& policy,
                headers::LearnedBodies& learned, const Measurements& measurements, headers::CompileContext& context)
      : parsed_(parsed),
        unit_(parsed.unit()),
        input_(input),
        learned_(learned),
        measurements_(measurements),
        context_(context),
        policy_(policy) {}

  CompiledSlice run() && {
    compile_until_no_wire_trips();
    if (policy_.is_for_nvcc()) settle_host_code();
    return std::move(result_);
  }

 private:
  toolkit::ProgramOutput& output() { return result_.generated.output; }

  /// Host code that NVRTC rejects is given up: first the pieces with errors, and then all of it.
  void settle_host_code() {
    constexpr int kMostRounds = 3;
    const bool has_stand_ins = policy_.has_stand_ins;
    const slice::HostCode least = has_stand_ins ? slice::HostCode::omitted : slice::HostCode::declared;
    std::string warning;
    std::string errors;
    for (int round = 0; (errors = dialect::errors_for_host_symbols(output(), unit_, result_.slice(), policy_)).empty();
         ++round) {
      if (output().succeeded()) break;
      const dialect::Blame blame = dialect::assign_blame(output().log, unit_, result_.slice(), policy_);
      if (blame.is_users_device_code && (!has_stand_ins || policy_.host_code == slice::HostCode::launches)) break;
      const bool rewrites = round < kMostRounds && reject(blame.host_pieces);
      const auto launches = [this](slice::PieceId id) { return unit_.pieces[id].form == slice::Form::function; };
      const bool was_launching = policy_.host_code == slice::HostCode::launches;
      if (warning.empty() && was_launching && (!rewrites || std::ranges::any_of(blame.host_pieces, launches)))
        warning =
            dialect::lost_launches_warning(input_.name(), unit_, result_.slice(), image::first_error(output().log));
      if (!rewrites) {
        // Without launchers, the slice would be the same again.
        if (policy_.host_code == least || (!has_stand_ins && warning.empty())) break;
        policy_.host_code = least;
        round = 0;
      }
      log_info(concat(input_.name(), " is compiled again with less host code: ", image::first_error(output().log)));
      compile_until_no_wire_trips();
    }
    if (!errors.empty()) {
      output().status = NVRTC_ERROR_COMPILATION;
      output().log = errors;
    } else if (output().succeeded()) {
      output().log += warning;
    } else if (has_stand_ins) {
      output().log = dialect::explain_missing_names(output().log, unit_, policy_);
    }
  }

  /// Returns whether any of the pieces was not rejected before.
  bool reject(const std::vector<slice::PieceId>& pieces) {
    const size_t known = rejected_.size();
    rejected_.insert(pieces.begin(), pieces.end());
    return rejected_.size() > known;
  }

  void compile_until_no_wire_trips() {
    const bool can_have_wires = input_.requested.year_of_standard() >= 2011;  // Wires are written in C++11.
    SliceRound& round = result_.rounds.emplace_back();
    round.host_code = policy_.host_code;
    round.keeps_users_headers = policy_.keeps_users_headers;
    for (const Others others : {Others::wired, Others::guessed, Others::open}) {
      if ((others == Others::wired && learned_.is_empty()) || (others != Others::open && !can_have_wires)) continue;
      round.bodies = {learned_.listed(unit_), others, {rejected_.begin(), rejected_.end()}};
      round.slice = context_.timeline.measure("slice", [&] { return slice::reach(unit_, policy_, round.bodies); });
      if (others == Others::wired && learned_.expects_trip(unit_, result_.slice())) continue;
      compile(can_have_wires && others != Others::wired && has_something_to_learn(unit_, result_.slice()));
      if (result_.generated.output.succeeded()) break;
      const std::vector<slice::PieceId> tripped =
          slice::find_tripped_wires(unit_, result_.slice(), result_.generated.output.log);
      if (tripped.empty()) break;
      log_info(concat(input_.name(), " needs the body of ", unit_.qualified_name(unit_.pieces[tripped[0]]),
                      ", so it is compiled again"));
      learned_.add_bodies(tripped);
    }
  }

  void compile(bool learns) {
    const bool aligns = headers::needs_alignment(input_, unit_, result_.slice());
    // Stock headers can take over in NVRTC's dialect. In nvcc's they cannot, so there the aligner does its best.
    if (aligns && !input_.is_for_nvcc() && slice::asks_for_source_positions(unit_, result_.slice()))
      throw slice::Unsliceable("the code asks for its own line or column, which preprocessing may change");
    toolkit::Program program = context_.timeline.measure(
        "slice", [&] { return headers::sliced_program(input_, parsed_, result_.slice(), aligns); });
    if (!learns || !generate_and_learn(program, aligns)) generate(program);
    result_.text = std::move(program.source);
  }

  /// Returns false if this NVRTC does not take the option for the listing.
  bool generate_and_learn(toolkit::Program program, bool is_aligned) {
    const File listing = File::anonymous();
    program.options.push_back("-Xcudafe=--xref=" + listing.path());
    generate(program);
    const toolkit::ProgramOutput& output = result_.generated.output;
    if (output.status == NVRTC_ERROR_INVALID_OPTION || contains(output.log, "ommand-line error")) return false;
    if (!output.succeeded()) return true;
    context_.timeline.measure("index", [&] {
      const auto used = slice::find_used_bodies(unit_, result_.slice(), listing.read(), !is_aligned);
      if (!used) return;
      learned_.add_bodies(*used);
      learned_.add_names_of_source(unit_, parsed_.index());
      result_.has_learned = true;
    });
    return true;
  }

  void generate(const toolkit::Program& program) {
    const auto generate_once = [&] {
      toolkit::Program complete = program;
      complete.source.insert(0, parsed_.undefinitions());
      result_.generated = generate_code(std::move(complete), measurements_, context_);
    };
    const bool had_index = parsed_.has_index();
    generate_once();
    parsed_.wait_for_index();
    // The first compile ran beside the building of a new index, and only that index knows which #undef lines are
    // needed.
    if (!had_index && !parsed_.undefinitions().empty()) generate_once();
  }

  headers::ParsedSource& parsed_;
  const slice::Unit& unit_;
  const headers::TranslationUnit& input_;
  headers::LearnedBodies& learned_;
  const Measurements& measurements_;
  headers::CompileContext& context_;
  slice::Policy policy_;
  std::set<slice::PieceId> rejected_;
  CompiledSlice result_;
};

}  // namespace

CompiledSlice compile_slice(headers::ParsedSource& parsed, const headers::TranslationUnit& input,
                            const slice::Policy& policy, headers::LearnedBodies& learned,
                            const Measurements& measurements, headers::CompileContext& context) {
  return SliceCompiler(parsed, input, policy, learned, measurements, context).run();
}

}  // namespace whittle::compiler
