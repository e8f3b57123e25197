#pragma once

#include <string>

#include "headers/translation_unit.hpp"
#include "whittle/request.hpp"

namespace whittle::compiler {

/// Says who a request comes from. It shapes the job, the plan and a worker's confinement. No attempt looks at it.
enum class Caller {
  library,
  untrusted,  ///< A server's client sees only its sent files and the toolkit's, so a confined worker compiles for it.
  drop_in,    ///< A caller of NVRTC's own API gets NVRTC's own result, with nothing added.
};

/// A request that has been checked, with its defaults filled in and its options sorted.
struct Job {
  /// The request must hold its source text. An untrusted one must come with `sent`. Throws a usage Error.
  Job(Request given, const toolkit::Installation& installation, Caller from = Caller::library,
      std::shared_ptr<const SentFiles> sent = {});

  Request request;
  Caller caller;
  headers::TranslationUnit input;
  Emit emit;                           ///< This differs from the request's if fit_to fell back to PTX.
  HeaderMode header_mode;              ///< This differs from the request's if that names an exact header.
  bool target_is_default = false;      ///< The request names no target, so the GPU's was taken.
  bool is_for_nvcc = false;            ///< The request says so, or has an option that only nvcc takes.
  bool may_use_minimal_header = true;  ///< Before 12.4, NVRTC needs more than that header declares.

  /// Returns the key of the image in a store. It leaves out the folders of the source and the headers.
  Digest key() const;

  /// Tells whether the job needs fit_to before it is planned. Any other needs it only once NVRTC has rejected its
  /// target, and so may be found by its slice without loading NVRTC.
  bool depends_on_release() const { return emit == Emit::tileir || header_mode == HeaderMode::minimal; }
  /// Fills in what depends on NVRTC's release, and falls back to PTX if the GPU is newer than that. Throws if the
  /// request needs a target or an output that NVRTC lacks.
  void fit_to(const toolkit::NvrtcRelease& nvrtc);
};

/// Returns the content of the request's file, or empty text if the request holds its source. Throws a usage Error.
std::string read_request_file(const Request& request);
Request with_source_text(Request request);
std::string source_name_of(const Request& request);

/// Returns the job's request with these texts, and with no include folder and no file to read.
Request without_folders(const Job& job, std::string source, std::map<std::string, std::string> headers);

}  // namespace whittle::compiler
