#pragma once

#include "cache/cache.hpp"
#include "support/archive.hpp"
#include "whittle/tune.hpp"

// This is what the autotuner stores, in format 1. A change to a record needs keys that start with another word.
//
// A trial is kept under its variant's code, so it serves a search that resumes, and one after an edit that left this
// variant alone. The times of a final are kept under its finalists. The winner is kept under the source, so that a
// later process finds it without compiling the other variants.

namespace whittle::tuner {

struct TrialRecord {
  uint64_t index = 0;  ///< This is Variant::index.
  TrialOutcome outcome = TrialOutcome::measured;
  double seconds = 0;  ///< For a hang, this is the time-out that it passed.
  std::string reason{};
  /// This is the key of the trial whose results served as the reference. It is zero if the caller gave them.
  Digest reference{};

  bool has_time() const { return outcome <= TrialOutcome::dropped; }
  /// A variant that hung gets another chance with a longer time-out.
  bool is_outdated_by(const TuneRequest& request) const {
    return outcome == TrialOutcome::hang && seconds < std::chrono::duration<double>(request.launch_timeout).count();
  }
  Trial as_trial(Variant variant) const {
    return {std::move(variant), outcome, outcome == TrialOutcome::hang ? 0 : seconds, reason};
  }

  friend void fields(auto& archive, TrialRecord& r) { archive(r.index, r.outcome, r.seconds, r.reason, r.reference); }
};

/// Says how thorough a search was.
struct Rigour {
  Digest tolerances;
  bool has_reference = false;  ///< No output was merely compared with the first variant's.
  uint64_t max_variants = 0;
  uint64_t max_milliseconds = 0;

  static Rigour of(const TuneRequest& request);
  /// Tells whether this search's winner will do for one that is `wanted`.
  bool covers(const Rigour& wanted) const;

  friend void fields(auto& archive, Rigour& r) {
    archive(r.tolerances, r.has_reference, r.max_variants, r.max_milliseconds);
  }
};

struct WinnerRecord {
  uint64_t winner = 0;  ///< This is a position in `trials`.
  std::vector<TrialRecord> trials{};
  Rigour rigour{};
  Digest code{};  ///< These two tell whether the winner still compiles to the same code, from the same headers.
  Digest headers{};

  friend void fields(auto& archive, WinnerRecord& r) { archive(r.winner, r.trials, r.rigour, r.code, r.headers); }
};

/// Hashes what every key of a search starts with: the kind of GPU and the problem.
Digest problem_key(const TuneRequest& request, std::string_view device_name);

/// Keeps records in a cache. The command line extends it, to carry them from one of its processes to the next.
class Records {
 public:
  Records(cache::Cache& cache, bool ignores_stored) : cache_(cache), ignores_stored_(ignores_stored) {}
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;
  virtual ~Records() = default;

  template <class Record>
  std::optional<Record> find(const Digest& key) {
    return decode<Record>(find_bytes(key));
  }
  template <class Record>
  void insert(const Digest& key, const Record& record) {
    insert_bytes(key, encode(record));
  }

 protected:
  /// Returns empty text if there is no such record.
  virtual std::string find_bytes(const Digest& key);
  virtual void insert_bytes(const Digest& key, const std::string& bytes);

 private:
  cache::Cache& cache_;
  bool ignores_stored_;
};

}  // namespace whittle::tuner
