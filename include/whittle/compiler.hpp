#pragma once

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
  /// The path of a libnvrtc. Empty means WHITTLE_NVRTC, or else the first one found.
  std::string nvrtc{};
  /// Lets a process that has only one thread fork a short-lived child, which makes its first compile over large
  /// headers faster. The program then sees a SIGCHLD.
  bool may_fork = false;
  WorkerOptions workers{};
  /// A `whittle serve` that compiles in this process's place, as unix:PATH or http://HOST:PORT. Empty means
  /// WHITTLE_SERVER, and "none" means none.
  std::string server{};
  /// Its bearer token. Empty means WHITTLE_TOKEN.
  std::string server_token{};
};

/// Relocatable images and files, to be linked into one cubin. Fields are only ever added at the end.
struct LinkRequest {
  /// Compiled with -rdc=true. If any is LTO-IR, the link optimises across them.
  std::vector<Image> images{};
  /// PTX, cubins, fatbins, objects and archives.
  std::vector<std::string> files{};
  /// Adds the toolkit's libcudadevrt.a, which a kernel that launches kernels needs.
  bool device_runtime = false;
  /// Empty means that of the first image.
  std::string arch{};
  /// Any other options of nvJitLink.
  std::vector<std::string> options{};
};

/// The outcome of compiling a request both as asked and with stock headers.
struct Verification {
  HeaderMode header_mode = HeaderMode::stock;  ///< The mode that was really held against stock.
  std::size_t functions = 0;                   ///< How many were compared.
  std::vector<std::string> differences{};      ///< One line for each function or variable that differs.
};

/// One step in the chain that keeps a declaration.
struct Cause {
  std::string name{};
  std::string file{};
  int line = 0;
  std::string reason{};  ///< Completes "kept because ...", and ends by pointing at the next step, if there is one.
};

/// Compiles CUDA C++. It needs no GPU and no driver, and any number of threads may share one.
class Compiler {
 public:
  Compiler();
  explicit Compiler(const CompilerOptions& options);

  /// Throws CompileError where the source does not compile, and Error for anything else.
  Image compile(const Request& request) const;
  /// Compiles in a worker process. The future throws as compile does. The last copy of a Compiler waits for its work.
  std::future<Image> compile_async(Request request, const Cancellation& cancellation = {}) const;
  /// One future for each request, in their order, so that one failure costs no other result.
  std::vector<std::future<Image>> compile_all(std::vector<Request> requests,
                                              const Cancellation& cancellation = {}) const;
  /// Links with nvJitLink. The result is not cached. Throws as compile does.
  Image link(const LinkRequest& request) const;
  Verification verify(const Request& request) const;
  /// The slice as one file, which plain NVRTC compiles with the options that its first comment names.
  std::string trim(const Request& request) const;
  /// For each kept declaration of `name`, the chain from it back to a root. Empty if the slice has none.
  std::vector<std::vector<Cause>> why(const Request& request, const std::string& name) const;
  /// Loads NVRTC, and tries it.
  ToolkitInfo toolkit() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace whittle
