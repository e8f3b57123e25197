#pragma once

#include <optional>
#include <set>

#include "compiler/code_generator.hpp"
#include "compiler/plan.hpp"
#include "dialect/host_compiler.hpp"
#include "dialect/typos.hpp"
#include "headers/user_headers.hpp"
#include "slice/symbols/unit.hpp"

namespace whittle::compiler {

/// Makes the translation unit for each attempt at a job. It reads the user's headers at most once, when first needed.
class AttemptInputs {
 public:
  /// The arguments must outlive this object.
  AttemptInputs(const headers::TranslationUnit& original, headers::CompileContext& context)
      : original_(original), context_(context) {}

  headers::TranslationUnit input_for(const Attempt& attempt);
  const headers::UserHeaders& user_headers();
  const std::optional<dialect::HostCompiler>& host_compiler();

 private:
  const headers::TranslationUnit& original_;
  headers::CompileContext& context_;
  std::optional<headers::UserHeaders> user_headers_;
  std::optional<std::optional<dialect::HostCompiler>> host_compiler_;  ///< This is empty until it is sought.
};

/// Says why an attempt failed, which decides the attempts that follow it.
struct AttemptFailure {
  std::string problem{};              ///< This is one line.
  bool stock_would_fail_too = false;  ///< The failure of a sliced attempt cannot be the slicer's fault.
  bool header_is_at_fault = false;    ///< Nor can it be that of the source after its prelude.
  bool is_unsliceable = false;
  bool has_stock_errors = false;  ///< The log of a sliced attempt is the one that stock headers would give.
  bool log_may_differ = false;    ///< The slice has failed only because its log may differ from stock's.
};

/// Holds what one attempt gave, whether or not it succeeded.
struct AttemptResult {
  NvrtcOutput generated{};
  std::optional<slice::Unit> unit{};  ///< This is the parsed source, if the attempt got as far as parsing it.

  AttemptFailure failure{};
  std::optional<dialect::Typos> typos{};

  std::optional<cache::Dependencies> dependencies{};  ///< This is empty if the result must not be stored.
  std::set<std::string> paths_in_code{};              ///< The code may spell the paths of these files.
  bool reused_index = false;
  CacheOutcome cache = CacheOutcome::miss;  ///< This layer had the slice's code.
  std::vector<FileTokens> tokens{};         ///< This counts what the slice kept of each file.

  bool succeeded() const { return generated.output.succeeded(); }
};

/// Compiles the slice of `input` in sliced mode, and all of it in any other. A failure is returned, not thrown.
AttemptResult run_attempt(const Attempt& attempt, const headers::TranslationUnit& input,
                          const Measurements& measurements, headers::CompileContext& context);

}  // namespace whittle::compiler
