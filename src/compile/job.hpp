#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cache/dependencies.hpp"
#include "slice/roots.hpp"
#include "toolkit/nvrtc.hpp"
#include "toolkit/options.hpp"
#include "toolkit/target.hpp"
#include "whittle/request.hpp"

namespace whittle::compile {

/// A request, checked, with its defaults filled in and its options sorted.
struct Job {
  /// `text` is the request's source, or its file's content. Throws a usage Error.
  Job(const Request& request, std::string_view text, const toolkit::Installation& installation);

  std::string source;
  std::map<std::string, std::string> headers;
  std::vector<std::string> kernels;
  std::vector<std::string> names;
  Emit emit;
  HeaderMode header_mode;
  toolkit::Target target;
  bool target_is_default = false;
  toolkit::Options options;    ///< Those to pass, with the toolkit's include folders.
  toolkit::Options effective;  ///< With those that NVRTC takes from the environment.
  cache::Place place;
  Digest nvrtc_identity;
  bool is_strict;
  bool is_lenient = false;
  /// The result stands in for NVRTC's own: nothing is added to it, and a slice that fails is an error.
  bool mimics_nvrtc = false;
  std::set<std::string> own_headers;     ///< Those of `headers` that Whittle added.
  std::set<std::string> copied_headers;  ///< Those that are copies of the files of their names.

  const std::string& name() const { return place.source_name; }
  /// Unless there is one of that name.
  void add_own_header(const std::string& header, std::string text);
  std::vector<std::string> name_expressions() const;
  slice::Policy policy() const;
  /// Whether the options put paths, or a hash of one, into the code.
  bool code_holds_paths() const;

  /// What does not concern the preprocessor.
  std::vector<std::string> code_options() const;
  /// The source as stock NVRTC would be given it.
  toolkit::Program stock_program() const;

  /// All that both a result and a header index depend on, without any path.
  Hasher common_key() const;
  /// The key of the result in a store.
  Digest key() const;

  /// Falls back to PTX where the GPU is newer than NVRTC. Throws a usage Error for a target that it lacks.
  void fit_target(const toolkit::Nvrtc& nvrtc);
};

/// The key of a result in memory. It takes the request as it is, so that a hit costs little more than this hash.
Digest request_key(const Request& request, std::string_view text);

}  // namespace whittle::compile
