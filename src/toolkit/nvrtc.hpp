#pragma once

#include <nvrtc.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "toolkit/installation.hpp"
#include "toolkit/shared_library.hpp"

namespace whittle::toolkit {

/// The input of one call to nvrtcCompileProgram.
struct Program {
  std::string source{};
  std::string name{};
  std::vector<std::string> options{};
  std::map<std::string, std::string> headers{};
  std::vector<std::string> name_expressions{};
};

struct ProgramOutput {
  nvrtcResult status = NVRTC_SUCCESS;
  std::string log;
  std::string ptx;  ///< The options decide which of these four are filled.
  std::string cubin;
  std::string ltoir;
  std::string tile_ir;
  std::vector<std::string> lowered_names;  ///< Each name expression has one.

  bool succeeded() const { return status == NVRTC_SUCCESS; }
};

/// What an NVRTC says about itself.
struct NvrtcRelease {
  int major = 0;
  int minor = 0;
  std::vector<int> architectures{};  ///< These are numbers such as 75 and 80, in ascending order.

  bool is_at_least(int least_major, int least_minor) const {
    return std::pair(major, minor) >= std::pair(least_major, least_minor);
  }
  bool has_architecture(int number) const;
  /// Returns a name such as "NVRTC 13.0".
  std::string name() const;
};

class NvrtcInstances;

/// A loaded libnvrtc. Any thread may use it.
class Nvrtc {
 public:
  /// Loads each library once in a process. Throws an environment Error.
  static const Nvrtc& load(const Installation& installation);
  /// Only load and NvrtcInstances may call this. A second object over one library would not know which options the
  /// first has left in force.
  explicit Nvrtc(const Installation& installation);
  Nvrtc(const Nvrtc&) = delete;
  Nvrtc& operator=(const Nvrtc&) = delete;
  ~Nvrtc();

  const NvrtcRelease& release() const { return release_; }
  /// Returns the source of the header that NVRTC prepends, or empty text if it cannot be had.
  std::string_view builtin_header() const { return builtin_header_; }
  std::string describe(nvrtcResult status) const { return nvrtcGetErrorString(status); }

  /// Leaves the driver, the stack limit and the locale of the process as they are. No earlier compile's options affect
  /// it.
  ProgramOutput compile(const Program& program) const;
  /// Call this before other code in the process compiles with the same library.
  void note_foreign_compile(const std::vector<std::string>& options) const;
  /// Throws an Error on failure, and always if NVRTC is older than 13.3.
  void install_bundled_headers(const std::string& folder) const;

 private:
  ProgramOutput compile_here(const Program& program) const;
  void check(nvrtcResult status, const char* call) const;

  SharedLibrary library_;
  WHITTLE_FUNCTION(nvrtcVersion);
  WHITTLE_FUNCTION(nvrtcGetErrorString);
  WHITTLE_FUNCTION(nvrtcGetNumSupportedArchs);
  WHITTLE_FUNCTION(nvrtcGetSupportedArchs);
  WHITTLE_FUNCTION(nvrtcCreateProgram);
  WHITTLE_FUNCTION(nvrtcDestroyProgram);
  WHITTLE_FUNCTION(nvrtcAddNameExpression);
  WHITTLE_FUNCTION(nvrtcCompileProgram);
  WHITTLE_FUNCTION(nvrtcGetLoweredName);
  WHITTLE_FUNCTION(nvrtcGetProgramLogSize);
  WHITTLE_FUNCTION(nvrtcGetProgramLog);
  WHITTLE_FUNCTION(nvrtcGetPTXSize);
  WHITTLE_FUNCTION(nvrtcGetPTX);
  WHITTLE_FUNCTION(nvrtcGetCUBINSize);
  WHITTLE_FUNCTION(nvrtcGetCUBIN);
  WHITTLE_FUNCTION(nvrtcGetLTOIRSize);
  WHITTLE_FUNCTION(nvrtcGetLTOIR);
  // Whittle may be built with an nvrtc.h that lacks these, and they are null before NVRTC 13.3.
  decltype(nvrtcGetPTXSize) get_tile_ir_size_ = library_.find<decltype(::nvrtcGetPTXSize)>("nvrtcGetTileIRSize");
  decltype(nvrtcGetPTX) get_tile_ir_ = library_.find<decltype(::nvrtcGetPTX)>("nvrtcGetTileIR");
  NvrtcRelease release_;
  std::string_view builtin_header_;
  std::unique_ptr<NvrtcInstances> instances_;
};

}  // namespace whittle::toolkit
