#include "tune/winner.hpp"

#include <algorithm>
#include <array>

#include "compiler/compiler_state.hpp"
#include "runtime/context_state.hpp"
#include "runtime/main_kernel.hpp"
#include "tune/gpu_bench.hpp"
#include "whittle/module.hpp"

namespace whittle {
namespace tuner {
namespace {

/// Compiles the record's winner, and notes in the record what it was made from.
Winner compile_winner(const SearchSetting& setting, WinnerRecord record) {
  const Variant variant = setting.space.with_index(record.trials.at(record.winner).index);
  Request request = setting.space.request_for(setting.request.request, variant);
  compiler::CompileResult result = setting.compiler.state().compile(request);
  record.code = result.cached.value->code_digest;
  record.headers = result.cached.dependencies ? result.cached.dependencies->digest() : Digest();
  return {std::move(record), std::move(request), std::move(result).image()};
}

std::optional<Winner> stored_winner(const SearchSetting& setting, const Digest& key) {
  const std::optional<WinnerRecord> record = setting.records.find<WinnerRecord>(key);
  if (!record || record->winner >= record->trials.size() || !record->rigour.covers(setting.rigour)) return std::nullopt;
  const auto is_outdated = [&](const TrialRecord& trial) { return trial.is_outdated_by(setting.request); };
  if (std::ranges::any_of(record->trials, is_outdated)) return std::nullopt;
  try {
    Winner winner = compile_winner(setting, *record);
    if (winner.record.code != record->code || winner.record.headers != record->headers) return std::nullopt;
    winner.was_stored = true;
    return winner;
  } catch (const CompileError&) {
    return std::nullopt;  // A header has changed, and other variants may still compile.
  }
}

}  // namespace

Winner find_winner(const SearchSetting& setting, const std::function<std::unique_ptr<TestBench>()>& make_bench) {
  const Space& space = setting.space;
  const Digest source = setting.compiler.state().key_of(space.request_for(setting.request.request, space.at(0)));
  Hasher hasher;
  hasher.add(setting.problem_key).add("winner").add(source).add(space.digest());
  const Digest key = hasher.add_all(setting.request.request.kernels).add_all(setting.request.request.names).finish();
  if (std::optional<Winner> winner = stored_winner(setting, key)) return std::move(*winner);
  Winner winner = compile_winner(setting, search(setting, *make_bench()));
  setting.records.insert(key, winner.record);
  return winner;
}

Tuning tune_with(TuneRequest request, const Compiler& compiler, const Context& context, Records& records,
                 const EarlierEffort& earlier) {
  const Space space(request);
  if (!request.launch) throw Error(ErrorKind::usage, "a TuneRequest needs a launch function");
  if (request.launch_timeout.count() <= 0 || request.max_time.count() < 0)
    throw Error(ErrorKind::usage, "launch_timeout must be positive, and max_time must not be negative");
  // The file is read once, so that all the variants are of the same text.
  request.request = runtime::for_context(compiler::with_source_text(std::move(request.request)), context);
  const SearchSetting setting{
      request, space, compiler, records, problem_key(request, context.device_name()), Rigour::of(request), earlier};
  const Winner winner = find_winner(setting, [&] { return gpu_bench(request, compiler, context); });

  const TrialRecord& best = winner.record.trials[winner.record.winner];
  const Module module = context.load(runtime::loadable(compiler, winner.request, winner.image));
  Tuning tuning{space.with_index(best.index), module.kernel(kernel_to_tune(winner.request, winner.image)), best.seconds,
                winner.was_stored};
  for (const TrialRecord& trial : winner.record.trials)
    tuning.trials.push_back(trial.as_trial(space.with_index(trial.index)));
  return tuning;
}

}  // namespace tuner

Tuning tune(const TuneRequest& request, const Compiler& compiler, const Context& context) {
  if (request.outputs.empty())
    throw Error(ErrorKind::usage,
                "a TuneRequest must list the memory that the kernel writes, so that it can be checked");
  tuner::Records records(compiler.state().cache(), request.retune);
  return tuner::tune_with(request, compiler, context, records, {});
}

std::string_view to_string(TrialOutcome outcome) {
  constexpr std::array kNames{"finalist",      "measured", "dropped", "duplicate", "wrong",
                              "compile_error", "unfit",    "fault",   "hang"};
  const auto index = static_cast<size_t>(outcome);
  return index < kNames.size() ? kNames.at(index) : "unknown";
}

}  // namespace whittle
