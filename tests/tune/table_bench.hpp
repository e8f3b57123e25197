#pragma once

#include <map>

#include "compiler/compiler_state.hpp"
#include "helpers.hpp"
#include "tune/winner.hpp"

// With these, a search compiles for real but reads its times from a table. That tests what it decides and what it
// stores. It shows nothing about a GPU.

namespace whittle::testing {

/// What a variant does when it runs.
struct Behaviour {
  double seconds = 1;
  int result = 0;
  std::optional<ErrorKind> loses_device{};
  bool fits = true;
};

/// Searches as a new process would, each time that it is asked.
struct TableSearch {
  TuneRequest request{.request = {.source = storing("N"), .arch = "sm_90"}, .space = {{"N", {1, 2, 3, 4}}}};
  CacheOptions cache{};
  std::string device = "a table";
  std::function<Behaviour(const Variant&)> behaviour;
  /// Without this, the first variant's result is the reference.
  std::optional<int> expected = 0;
  tuner::EarlierEffort earlier{};
  /// The last search launched each variant this often, by its label.
  std::map<std::string, int> launches{};

  tuner::Winner run();
};

class TableBench final : public tuner::TestBench {
 public:
  explicit TableBench(TableSearch& search) : search_(search), expected_(search.expected) {}

  std::unique_ptr<tuner::Contender> prepare(const Request& /*request*/, const Image& /*image*/,
                                            const Variant& variant) override {
    if (!search_.behaviour(variant).fits) throw Error(ErrorKind::usage, "too many registers");
    return std::make_unique<Row>(*this, variant);
  }
  bool needs_reference() const override { return !expected_; }
  void adopt_reference() override { expected_ = last_result_; }

 private:
  class Row final : public tuner::Contender {
   public:
    Row(TableBench& bench, Variant variant) : bench_(bench), variant_(std::move(variant)) {}

    Digest launch_shapes() const override { return {}; }
    std::optional<Digest> launch_identity() const override { return Digest(); }
    tuner::Sample run() override {
      ++bench_.search_.launches[variant_.label()];
      const Behaviour behaviour = bench_.search_.behaviour(variant_);
      if (behaviour.loses_device) throw tuner::DeviceLost(*behaviour.loses_device, "it broke");
      bench_.last_result_ = behaviour.result;
      return {behaviour.seconds, behaviour.result == bench_.expected_.value_or(behaviour.result) ? "" : "it differs"};
    }

   private:
    TableBench& bench_;
    Variant variant_;
  };

  TableSearch& search_;
  std::optional<int> expected_;
  int last_result_ = 0;
};

inline tuner::Winner TableSearch::run() {
  launches.clear();
  const Compiler compiler({.cache = cache, .workers = {.count = 2}});
  tuner::Records records(compiler.state().cache(), request.retune);
  const tuner::Space space(request);
  tuner::Rigour rigour = tuner::Rigour::of(request);
  rigour.has_reference = expected.has_value();
  return tuner::find_winner({request, space, compiler, records, tuner::problem_key(request, device), rigour, earlier},
                            [this] { return std::make_unique<TableBench>(*this); });
}

/// Lists the trials' outcomes in their order, with a star at the winner.
inline std::string outcomes_of(const tuner::Winner& winner) {
  std::vector<std::string> words;
  words.reserve(winner.record.trials.size());
  for (const tuner::TrialRecord& trial : winner.record.trials)
    words.push_back(concat(to_string(trial.outcome), words.size() == winner.record.winner ? "*" : ""));
  return join(words, " ");
}

/// The variant N=3 is the fastest, and the others take twice as long.
inline Behaviour third_is_fastest(const Variant& variant) { return {variant["N"] == 3 ? 1.0 : 2.0}; }

}  // namespace whittle::testing
