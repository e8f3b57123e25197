#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "whittle/jit.hpp"
#include "whittle/stream.hpp"

namespace whittle {

/// An integer, or any text such as "float".
struct SweepValue {
  // NOLINTBEGIN(google-explicit-constructor): a sweep is written as a list of plain values
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  SweepValue(Integer number) : text(std::to_string(number)) {}
  SweepValue(const char* given) : text(given) {}
  SweepValue(std::string given) : text(std::move(given)) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
};

/// One parameter to tune, and the values to try. Fields are only ever added at the end.
struct Sweep {
  /// If this stands in the kernel's name, as in "gemm<TILE>", the value takes its place. Otherwise it is a macro.
  std::string name{};
  std::vector<SweepValue> values{};
  /// If this is set, the compiler is not told of the parameter.
  bool is_for_launch_only = false;
};

/// One value for each sweep.
class Variant {
 public:
  /// Throws a usage Error if there is no such sweep, or if its value is not an integer.
  long long operator[](std::string_view name) const;
  const std::string& text(std::string_view name) const;
  /// Returns text such as "TILE=16 REAL=float".
  std::string label() const;

  /// These are for Whittle's own use. The index counts all combinations, with the last sweep varying fastest.
  Variant(std::shared_ptr<const std::vector<Sweep>> sweeps, std::size_t index)
      : sweeps_(std::move(sweeps)), index_(index) {}
  std::size_t index() const { return index_; }

 private:
  std::shared_ptr<const std::vector<Sweep>> sweeps_;
  std::size_t index_;
};

/// Says how an output is checked.
enum class Compare {
  exact,  ///< Every byte must equal the reference's.
  f16,    ///< These four allow a tolerance.
  bf16,
  f32,
  f64,
  unchanged,  ///< The memory must stay as it was.
  none,       ///< This suits a workspace, which is restored and not checked.
};

/// Memory that the kernel writes. It is restored before each launch, and after the last. Fields are only ever added at
/// the end.
struct TuneOutput {
  DeviceMemory memory;
  Compare compare = Compare::exact;
  /// A value is right if |value - expected| <= atol + rtol * |expected|. By default, `rtol` is 1e-2 for f16, 3e-2 for
  /// bf16, 1e-4 for f32 and 1e-9 for f64, and `atol` is `rtol` times the mean magnitude of the expected values.
  std::optional<double> rtol{};
  std::optional<double> atol{};
  /// This is the right result. Without it, TuneRequest::reference gives that, or else the first variant that runs.
  std::optional<DeviceMemory> expected{};
  /// Messages call the output by this, or else by its number.
  std::string name{};
};

/// Values are only ever added at the end.
enum class TrialOutcome {
  finalist,       ///< It was among the fastest, and was timed again in turns with them.
  measured,       ///< It was timed in full.
  dropped,        ///< It was clearly slower than another, so it was timed only briefly.
  duplicate,      ///< It has the code and the launch of an earlier variant, so it was not run.
  wrong,          ///< An output differs from the reference.
  compile_error,  ///< It does not compile.
  unfit,          ///< It cannot be loaded or launched on this GPU.
  fault,          ///< It failed on the device.
  hang,           ///< It did not end within the time-out.
};

std::string_view to_string(TrialOutcome outcome);

/// What came of one variant.
struct Trial {
  Variant variant;
  TrialOutcome outcome = TrialOutcome::measured;
  double seconds = 0;    ///< This is the median time of a launch, or 0 if there is none.
  std::string reason{};  ///< This says why a variant was skipped.
};

/// Describes one search for the fastest variant. Fields are only ever added at the end.
struct TuneRequest {
  /// The kernel to tune is the first of `request.kernels`, or else the source's only one.
  Request request{};
  std::vector<Sweep> space{};
  /// If this is set, only the variants for which it returns true are tried.
  std::function<bool(const Variant&)> constraint{};
  /// Submits one run of a variant to the stream. It is called while the stream is being captured, so it must not wait
  /// for the GPU. If it throws an Error, the variant is skipped.
  std::function<void(const Stream&, const Kernel&, const Variant&)> launch{};
  std::vector<TuneOutput> outputs{};
  /// Computes the right results into the outputs, by any means. It is not called if the winner is stored.
  std::function<void(const Stream&)> reference{};
  /// Calls with the same key, code and kind of GPU share a winner. If it is empty, the outputs' sizes are the key.
  std::string problem{};
  /// If either of these is set, the search tries the most promising variants until it has used that much.
  std::size_t max_variants = 0;
  std::chrono::milliseconds max_time{0};
  /// A launch that takes longer counts as a hang.
  std::chrono::milliseconds launch_timeout = std::chrono::seconds(10);
  /// If this is set, each launch starts with none of its data in the L2 cache.
  bool flush_l2 = false;
  /// If this is set, stored results are replaced and not used, even those that tell of a fault.
  bool retune = false;
  /// This is called after each variant, on the caller's thread. An exception from it ends the search.
  std::function<void(const Trial& trial, std::size_t done, std::size_t total)> progress{};
};

/// Fields are only ever added at the end.
struct Tuning {
  Variant winner;
  Kernel kernel;  ///< This is the winner's, loaded.
  double seconds = 0;
  bool was_stored = false;      ///< An earlier call had found the winner, and nothing was launched.
  std::vector<Trial> trials{};  ///< These are in the order in which they were tried.
};

/// Returns the fastest variant that gives the right results. Throws an Error if there is none. If a variant faults or
/// hangs, the context is lost: the Error then names the variant, and a call in a later process skips it.
Tuning tune(const TuneRequest& request, const Compiler& compiler = default_compiler(),
            const Context& context = Context::current());

}  // namespace whittle
