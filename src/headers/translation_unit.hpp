#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cache/dependencies.hpp"
#include "slice/reach/policy.hpp"
#include "toolkit/nvrtc.hpp"
#include "toolkit/options.hpp"
#include "toolkit/target.hpp"

namespace whittle::headers {

/// The in-memory headers that Whittle supplies have names that start with this.
inline constexpr std::string_view kOwnHeaderFolder = "whittle/";

/// Everything that NVRTC is given for one compile, before any slicing. Header modes and dialects work by changing a
/// copy of it.
struct TranslationUnit {
  std::string source;
  cache::SourcePaths paths;
  std::map<std::string, std::string> headers;  ///< These are the in-memory headers, by name.
  std::set<std::string> own_headers;           ///< Whittle added these to `headers`.
  std::set<std::string> copied_headers;        ///< These in `headers` are copies of the files that they are named for.
  std::vector<std::string> kernels;
  std::vector<std::string> names;
  toolkit::Target target;
  toolkit::Options options;    ///< These are passed to NVRTC. They include the toolkit's include folders.
  toolkit::Options requested;  ///< These are `options` before a header mode or a dialect added any.
  Digest nvrtc_identity;
  slice::HostCode host_code = slice::HostCode::absent;
  bool has_stand_ins = false;
  /// These are searched last. They belong to the machine and not to the request, so `paths` does not have them.
  std::vector<std::string> system_dirs{};

  const std::string& name() const { return paths.source_name; }
  bool is_for_nvcc() const { return host_code != slice::HostCode::absent; }
  /// Does nothing if the user has an in-memory header of that name.
  void add_own_header(const std::string& header, std::string text);
  /// Returns the kernels followed by the other names.
  std::vector<std::string> name_expressions() const;
  slice::Policy slicing_policy() const;
  /// Tells whether the options put paths, or a hash of one, into the code.
  bool code_holds_paths() const;
  /// This is a quick test on the text. It can be true of a source that includes nothing, but not the reverse.
  bool may_include_files() const;

  /// Returns the options that do not concern the preprocessor.
  std::vector<std::string> code_options() const;
  /// Returns the program as stock NVRTC would be given it.
  toolkit::Program stock_program() const;
  /// Starts a key with what both an image and a header index depend on. It holds no path.
  Hasher start_key() const;
};

/// The compiler proper tests some macros too, so a slice is compiled with these options although it is preprocessed.
inline bool is_for_compiler_proper(std::string_view macro_option) { return macro_option.starts_with("-D__NV_"); }

/// Returns the #define line that a -D option stands for. A -U option gives one too, since it also spells the name.
std::string as_define_line(std::string_view macro_option);

}  // namespace whittle::headers
