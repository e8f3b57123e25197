#pragma once

#include "support/digest.hpp"
#include "whittle/tune.hpp"

namespace whittle::tuner {

/// A variant faulted or hangs, so this process can run nothing more.
class DeviceLost : public Error {
 public:
  using Error::Error;

  TrialOutcome outcome() const { return kind() == ErrorKind::aborted ? TrialOutcome::hang : TrialOutcome::fault; }
};

struct Sample {
  double seconds = 0;
  std::string mismatch{};  ///< This is empty if the outputs are right.
};

/// A variant that is ready to run.
class Contender {
 public:
  Contender() = default;
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  virtual ~Contender() = default;

  /// Hashes the grids, the blocks and the like, which are the same in every process.
  virtual Digest launch_shapes() const = 0;
  /// Hashes all that is submitted, apart from the code. Returns nothing if some of that cannot be seen.
  virtual std::optional<Digest> launch_identity() const = 0;
  /// Restores the outputs, launches once, and checks them. Throws DeviceLost, or an Error if it cannot be launched.
  virtual Sample run() = 0;
};

/// Where variants run. The GPU is one implementation, and the tests' table of times the other.
class TestBench {
 public:
  TestBench() = default;
  TestBench(const TestBench&) = delete;
  TestBench& operator=(const TestBench&) = delete;
  virtual ~TestBench() = default;

  /// `image` is that of `request`. Throws an Error if the variant cannot be loaded or launched.
  virtual std::unique_ptr<Contender> prepare(const Request& request, const Image& image, const Variant& variant) = 0;
  /// Tells whether some output has nothing to be compared with yet. Such an output counts as right.
  virtual bool needs_reference() const = 0;
  /// Takes what the last run left in those outputs as right.
  virtual void adopt_reference() = 0;
};

}  // namespace whittle::tuner
