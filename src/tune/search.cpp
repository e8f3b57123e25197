#include "tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "compiler/compiler_state.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "tune/code_identity.hpp"
#include "tune/strategy.hpp"

namespace whittle::tuner {
namespace {

constexpr size_t kSamplesOfATrial = 5;
constexpr size_t kMostFinalists = 8;
constexpr double kFinalistMargin = 1.1;
/// Times may be off by this much, however short the kernel is.
constexpr double kTimerSeconds = 1e-6;

/// One sample is enough to drop a variant that is far behind, and three for one that is well behind.
bool is_clear_loser(const std::vector<double>& samples, double best) {
  return std::ranges::min(samples) > (samples.size() < 3 ? 1.5 : 1.2) * best + kTimerSeconds;
}

std::string first_error_in(const CompileError& error) {
  for (const Diagnostic& diagnostic : error.diagnostics()) {
    if (diagnostic.severity != Severity::error) continue;
    return diagnostic.line == 0 ? diagnostic.message
                                : concat(name_of(diagnostic.file), ":", diagnostic.line, ": ", diagnostic.message);
  }
  return std::string(before(trim(error.what()), "\n"));
}

class Search {
 public:
  Search(const SearchSetting& setting, TestBench& bench)
      : setting_(setting), request_(setting.request), bench_(bench), rigour_(setting.rigour) {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() { cancellation_.cancel(); }

  WinnerRecord run() {
    try_variants();
    std::optional<size_t> winner;
    while (!winner) winner = hold_final(choose_finalists());
    refuse_a_lone_reference();
    WinnerRecord record{.winner = *winner, .rigour = rigour_};
    for (const Entrant& entrant : entrants_) record.trials.push_back(entrant.trial);
    return record;
  }

 private:
  struct Entrant {
    Variant variant;
    TrialRecord trial;
    Digest key{};
    const Entrant* original = nullptr;  ///< Only a duplicate has one.
    bool was_ever_right = false;
  };

  struct Compiling {
    Variant variant;
    std::future<Image> image;
  };

  Request request_for(const Variant& variant) const { return setting_.space.request_for(request_.request, variant); }

  /// Modules are loaded again when needed, since a large space's would not all fit the device.
  std::unique_ptr<Contender> prepare_again(const Entrant& entrant) {
    const Request request = request_for(entrant.variant);
    return bench_.prepare(request, setting_.compiler.compile(request), entrant.variant);
  }

  bool is_out_of_time() const {
    return request_.max_time.count() != 0 && best_seconds_ != HUGE_VAL &&
           entrants_.size() >= setting_.earlier.variants &&
           std::chrono::duration<double>(setting_.earlier.stopwatch.seconds()) >= request_.max_time;
  }

  void try_variants() {
    const Space& space = setting_.space;
    const size_t total = request_.max_variants == 0 ? space.size() : std::min(request_.max_variants, space.size());
    const bool is_exhaustive = total == space.size() && request_.max_time.count() == 0;
    const std::unique_ptr<Strategy> strategy = is_exhaustive ? exhaustive_strategy() : guided_strategy(space, total);
    std::deque<Compiling> queue;
    while (entrants_.size() < total && !is_out_of_time()) {
      while (queue.size() < std::min(strategy->lookahead(), total - entrants_.size())) {
        const Variant variant = space.at(strategy->propose());
        queue.push_back({variant, setting_.compiler.compile_async(request_for(variant), cancellation_)});
      }
      setting_.compiler.state().wait_for(queue.front().image, cancellation_);
      Entrant& entrant = entrants_.emplace_back(queue.front().variant, TrialRecord{queue.front().variant.index()});
      try_variant(entrant, std::move(queue.front().image));
      queue.pop_front();
      const Trial trial = entrant.trial.as_trial(entrant.variant);
      if (entrant.trial.has_time()) best_seconds_ = std::min(best_seconds_, trial.seconds);
      strategy->observe(trial.seconds);
      if (request_.progress) request_.progress(trial, entrants_.size(), total);
    }
    if (entrants_.size() == space.size()) rigour_.max_variants = rigour_.max_milliseconds = 0;
    cancellation_.cancel();
  }

  static void skip(Entrant& entrant, TrialOutcome outcome, std::string reason) {
    entrant.trial = {entrant.trial.index, outcome, 0, std::move(reason)};
  }

  void try_variant(Entrant& entrant, std::future<Image> compiled) {
    TrialOutcome on_error = TrialOutcome::compile_error;
    try {
      const Image image = compiled.get();
      on_error = TrialOutcome::unfit;
      const std::unique_ptr<Contender> contender = bench_.prepare(request_for(entrant.variant), image, entrant.variant);
      const Digest code = code_identity(image);
      entrant.key = start_key("trial").add(entrant.variant.label()).add(code).add(contender->launch_shapes()).finish();
      if (!is_duplicate(entrant, code, *contender) && !is_recorded(entrant)) measure(entrant, *contender);
    } catch (const DeviceLost&) {
      throw;
    } catch (const CompileError& error) {
      if (entrants_.size() == 1) first_failure_ = std::current_exception();
      skip(entrant, on_error, first_error_in(error));
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::environment) throw;
      if (entrants_.size() == 1) first_failure_ = std::current_exception();
      skip(entrant, on_error, error.what());
    }
  }

  Hasher start_key(std::string_view kind) const {
    Hasher hasher;
    hasher.add(setting_.problem_key).add(kind).add(rigour_.tolerances).add(encode(rigour_.has_reference));
    return hasher.add_all(request_.request.kernels);
  }

  /// Returns what TrialRecord::reference holds for a trial that is made now.
  Digest reference_for(const Entrant& entrant) const {
    if (rigour_.has_reference) return {};
    const auto first =
        std::ranges::find_if(entrants_, [&](const Entrant& e) { return &e == &entrant || e.trial.has_time(); });
    return first->key;
  }

  void store(Entrant& entrant) {
    entrant.trial.reference = reference_for(entrant);
    setting_.records.insert(entrant.key, entrant.trial);
  }

  bool is_duplicate(Entrant& entrant, const Digest& code, const Contender& contender) {
    const std::optional<Digest> launch = contender.launch_identity();
    if (!launch) return false;
    const auto [known, is_new] = originals_.emplace(Hasher().add(code).add(*launch).finish(), &entrant);
    if (is_new) return false;
    const Entrant& original = *known->second;
    entrant.original = &original;
    skip(entrant, TrialOutcome::duplicate, "it is the same as " + original.variant.label());
    if (original.trial.has_time()) entrant.trial.seconds = original.trial.seconds;
    return true;
  }

  bool is_recorded(Entrant& entrant) {
    std::optional<TrialRecord> record = setting_.records.find<TrialRecord>(entrant.key);
    if (!record || record->is_outdated_by(request_)) return false;
    const bool was_compared = record->has_time() || record->outcome == TrialOutcome::wrong;
    if (was_compared && record->reference != reference_for(entrant)) return false;
    entrant.was_ever_right = was_compared;
    record->index = entrant.trial.index;
    entrant.trial = std::move(*record);
    return true;
  }

  /// Adds one launch's time to `samples`, or else marks the variant as wrong and returns false.
  bool take_sample(Entrant& entrant, Contender& contender, std::vector<double>& samples) {
    try {
      Sample sample = contender.run();
      samples.push_back(sample.seconds);
      if (sample.mismatch.empty()) return entrant.was_ever_right = true;
      skip(entrant, TrialOutcome::wrong, std::move(sample.mismatch));
      // A variant that is wrong only now and then might pass another time. One that was never right is not stored,
      // because it costs only a launch, and the reference may be what is wrong.
      if (entrant.was_ever_right) store(entrant);
      return false;
    } catch (const DeviceLost& error) {
      skip(entrant, error.outcome(), error.what());
      if (error.outcome() == TrialOutcome::hang)
        entrant.trial.seconds = std::chrono::duration<double>(request_.launch_timeout).count();
      store(entrant);
      const std::string_view later = request_.retune ? "a later run without `retune`" : "a later run";
      throw DeviceLost(error.kind(),
                       concat("the variant ", entrant.variant.label(), " cost the context, and ", later,
                              " skips it: ", error.what()),
                       error.call(), error.status());
    }
  }

  /// The first variant that runs is the reference, even if its own trial was stored by an earlier search.
  void settle_reference() {
    for (auto earlier = entrants_.begin(); bench_.needs_reference() && earlier != entrants_.end(); ++earlier) {
      std::vector<double> unused;
      if (earlier->trial.has_time() && earlier->trial.seconds > 0 &&
          take_sample(*earlier, *prepare_again(*earlier), unused))
        bench_.adopt_reference();
    }
  }

  void measure(Entrant& entrant, Contender& contender) {
    settle_reference();
    std::vector<double> warm_up;
    if (!take_sample(entrant, contender, warm_up)) return;
    if (bench_.needs_reference()) bench_.adopt_reference();
    std::vector<double> samples;
    while (samples.size() < kSamplesOfATrial && entrant.trial.outcome == TrialOutcome::measured) {
      if (!take_sample(entrant, contender, samples)) return;
      if (is_clear_loser(samples, best_seconds_)) entrant.trial.outcome = TrialOutcome::dropped;
    }
    entrant.trial.seconds = median(samples);
    store(entrant);
  }

  std::vector<size_t> choose_finalists() const {
    std::vector<size_t> finalists;
    for (size_t i = 0; i < entrants_.size(); ++i) {
      if (entrants_[i].trial.has_time()) finalists.push_back(i);
    }
    if (finalists.empty()) throw_no_winner();
    const auto seconds_of = [this](size_t i) { return entrants_[i].trial.seconds; };
    std::ranges::sort(finalists, {}, [&](size_t i) { return std::pair(seconds_of(i), i); });
    const double limit = kFinalistMargin * seconds_of(finalists[0]) + kTimerSeconds;
    finalists.resize(std::min(finalists.size(), kMostFinalists));
    std::erase_if(finalists, [&](size_t i) { return seconds_of(i) > limit; });
    return finalists;
  }

  /// Returns each finalist's median, or nothing if one of them turned out wrong. They take turns, so that a drift in
  /// the GPU's clock meets them alike.
  std::optional<std::vector<double>> time_in_turns(const std::vector<size_t>& finalists) {
    settle_reference();
    std::vector<std::unique_ptr<Contender>> contenders;
    double round_seconds = 0;
    for (const size_t i : finalists) {
      if (!entrants_[i].trial.has_time()) return std::nullopt;
      contenders.push_back(prepare_again(entrants_[i]));
      round_seconds += entrants_[i].trial.seconds;
    }
    constexpr double kFinalSeconds = 0.1;
    const auto rounds = static_cast<size_t>(std::clamp(kFinalSeconds / round_seconds, 5.0, 31.0));
    std::vector<std::vector<double>> samples(finalists.size());
    for (size_t round = 0; round <= rounds; ++round) {
      for (size_t turn = 0; turn < finalists.size(); ++turn) {
        const size_t i = (round + turn) % finalists.size();
        if (!take_sample(entrants_[finalists[i]], *contenders[i], samples[i])) return std::nullopt;
        if (round == 0) samples[i].clear();  // That was the warm-up.
      }
    }
    std::vector<double> medians(samples.size());
    std::ranges::transform(samples, medians.begin(), median);
    return medians;
  }

  /// Returns the winner, or nothing if the finalists must be chosen again.
  std::optional<size_t> hold_final(const std::vector<size_t>& finalists) {
    Hasher hasher = start_key("final");
    for (const size_t i : finalists) hasher.add(entrants_[i].key);
    if (!rigour_.has_reference) hasher.add(reference_for(entrants_[finalists[0]]));
    const Digest key = hasher.finish();
    std::optional<std::vector<double>> medians = setting_.records.find<std::vector<double>>(key);
    if (!medians || medians->size() != finalists.size()) {
      medians = time_in_turns(finalists);
      if (!medians) return std::nullopt;
      setting_.records.insert(key, *medians);
    }
    for (size_t i = 0; i < finalists.size(); ++i) {
      entrants_[finalists[i]].trial.outcome = TrialOutcome::finalist;
      entrants_[finalists[i]].trial.seconds = (*medians)[i];
    }
    return finalists[static_cast<size_t>(std::ranges::min_element(*medians) - medians->begin())];
  }

  /// If most variants disagree with the first one, it is likely to be the one that is wrong.
  void refuse_a_lone_reference() const {
    const auto verdict_on = [](const Entrant& e) -> const TrialRecord& {
      return (e.original != nullptr ? *e.original : e).trial;
    };
    const auto is_wrong = [&](const Entrant& entrant) { return verdict_on(entrant).outcome == TrialOutcome::wrong; };
    const auto is_right = [&](const Entrant& entrant) { return verdict_on(entrant).has_time(); };
    const auto wrong = std::ranges::count_if(entrants_, is_wrong);
    if (rigour_.has_reference || wrong <= std::ranges::count_if(entrants_, is_right)) return;
    const Entrant& example = *std::ranges::find_if(entrants_, is_wrong);
    throw Error(ErrorKind::usage,
                concat("most variants disagree with ", std::ranges::find_if(entrants_, is_right)->variant.label(),
                       ", which served as the reference; give the expected results, or a wider tolerance. For ",
                       example.variant.label(), ", ", example.trial.reason));
  }

  [[noreturn]] void throw_no_winner() const {
    const auto failed_like_first = [this](const Entrant& entrant) {
      return entrant.trial.outcome == entrants_[0].trial.outcome && entrant.trial.reason == entrants_[0].trial.reason;
    };
    // One cause for all is no matter of tuning, so it is told in full.
    if (first_failure_ && std::ranges::all_of(entrants_, failed_like_first)) std::rethrow_exception(first_failure_);
    constexpr size_t kMostListed = 5;
    std::string message = concat("none of the ", entrants_.size(), " variants that were tried can win:");
    for (size_t i = 0; i < std::min(entrants_.size(), kMostListed); ++i) {
      const Entrant& entrant = entrants_[i];
      message +=
          concat("\n  ", entrant.variant.label(), ": ", to_string(entrant.trial.outcome), ": ", entrant.trial.reason);
    }
    throw Error(ErrorKind::compile, message);
  }

  const SearchSetting& setting_;
  const TuneRequest& request_;
  TestBench& bench_;
  Rigour rigour_;
  Cancellation cancellation_;
  std::deque<Entrant> entrants_;
  std::unordered_map<Digest, const Entrant*, DigestHash> originals_;
  double best_seconds_ = HUGE_VAL;
  std::exception_ptr first_failure_;
};

}  // namespace

WinnerRecord search(const SearchSetting& setting, TestBench& bench) { return Search(setting, bench).run(); }

}  // namespace whittle::tuner
