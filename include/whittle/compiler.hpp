#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "whittle/cache.hpp"
#include "whittle/image.hpp"
#include "whittle/request.hpp"
#include "whittle/toolkit.hpp"
#include "whittle/workers.hpp"

namespace whittle {

struct CompilerOptions {
  CacheOptions cache{};
  /// This is the path of a libnvrtc. If it is empty, WHITTLE_NVRTC is used, or else the first NVRTC that is found.
  std::string nvrtc{};
  /// If this is set, a process that has only one thread may fork a short-lived child, which makes its first compile
  /// over large headers faster. The program then sees a SIGCHLD.
  bool may_fork = false;
  WorkerOptions workers{};
  /// This names a `whittle serve` that compiles what the caches miss, as unix:PATH or http://HOST:PORT. If it is empty,
  /// WHITTLE_SERVER does. "none" means that no server is used.
  std::string server{};
  /// This is the server's bearer token. If it is empty, WHITTLE_TOKEN is used.
  std::string server_token{};
  /// If this is set, compile() hands its work to a worker, and calls this every 20 ms while it waits. An exception from
  /// it stops the compile and reaches the caller, which is how a program can honour Ctrl-C.
  std::function<void()> check_interrupt{};
};

/// Relocatable images and files, to be linked into one cubin. Fields are only ever added at the end.
struct LinkRequest {
  /// These must be compiled with -rdc=true. If any is LTO-IR, the link optimises across them.
  std::vector<Image> images{};
  /// These may be PTX, cubins, fatbins, objects and archives.
  std::vector<std::string> files{};
  /// This adds the toolkit's libcudadevrt.a, which a kernel that launches kernels needs.
  bool device_runtime = false;
  /// If this is empty, the target is that of the first image.
  std::string arch{};
  /// These are passed on to nvJitLink.
  std::vector<std::string> options{};
};

/// The outcome of compiling a request both as asked and with stock headers.
struct Verification {
  HeaderMode header_mode = HeaderMode::stock;  ///< This mode was really compared with stock headers.
  std::size_t functions = 0;                   ///< This many functions were compared.
  std::vector<std::string> differences{};      ///< Each function or variable that differs has one line.
};

/// One step in the chain that keeps a declaration.
struct Cause {
  std::string name{};
  std::string file{};
  int line = 0;
  std::string reason{};  ///< This completes "kept because ...". It ends by pointing at the next step, if there is one.
};

/// Compiles CUDA C++. It needs no GPU and no driver, and any number of threads may share one.
class Compiler {
 public:
  Compiler();
  explicit Compiler(const CompilerOptions& options);

  /// Throws CompileError if the source does not compile, and Error for anything else.
  Image compile(const Request& request) const;
  /// Compiles in a worker process. The future throws as compile does. The last copy of a Compiler waits for its work.
  std::future<Image> compile_async(Request request, const Cancellation& cancellation = {}) const;
  /// Returns a future for each request, in their order, so that one failure costs no other result.
  std::vector<std::future<Image>> compile_all(std::vector<Request> requests,
                                              const Cancellation& cancellation = {}) const;
  /// Links with nvJitLink. The result is not cached. Throws as compile does.
  Image link(const LinkRequest& request) const;
  Verification verify(const Request& request) const;
  /// Returns the slice as one file, which plain NVRTC compiles with the options that its first comment names.
  std::string trim(const Request& request) const;
  /// For each kept declaration of `name`, returns the chain that leads from it back to a root.
  std::vector<std::vector<Cause>> why(const Request& request, const std::string& name) const;
  /// Loads NVRTC, and tries whether it can be used for slicing.
  ToolkitInfo toolkit() const;

  /// These are for Whittle's own use.
  class State;
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace whittle
