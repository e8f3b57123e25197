#include <filesystem>
#include <utility>

#include "bench.hpp"
#include "commands.hpp"
#include "plain_compile.hpp"
#include "scratch_folder.hpp"
#include "support/process.hpp"
#include "support/source_text.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "whittle/compiler.hpp"
#include "whittle/error.hpp"

namespace whittle::cli {
namespace {

using Words = std::vector<std::string>;

/// A copy of a source that can be edited, and the caches that go with it.
class BenchedSource {
 public:
  explicit BenchedSource(Request request) : request_(std::move(request)), text_(request_.source) {
    const std::string folder = folder_of(request_.file);
    request_.include_dirs.insert(request_.include_dirs.begin(), folder.empty() ? "." : folder);
    request_.file = scratch_ / name_of(request_.file);
    if (request_.arch.empty()) request_.arch = default_arch();
    edit();
  }

  BenchedSource& edit() {
    request_.source = concat(text_, "\n__device__ int whittle_bench_edit = ", ++edits_, ";\n");
    write_output(request_.file, request_.source);
    return *this;
  }

  BenchedSource& forget() {
    std::filesystem::remove_all(scratch_ / "cache");
    compiler_ = fresh_compiler();
    return *this;
  }

  double nvcc() const {
    Words command = with_flags({"nvcc", "-cubin", "-x", "cu", "-o", scratch_ / "out"}, "-arch=");
    command.insert(command.end(), request_.options.begin(), request_.options.end());
    return seconds_of(command);
  }

  double in_fresh_process(std::string_view action, const Words& flags, const Words& options = {}) const {
    Words command = with_flags({std::filesystem::read_symlink("/proc/self/exe"), std::string(action)}, "--arch=");
    for (const std::string& kernel : request_.kernels) command.push_back("--kernel=" + kernel);
    if (action == "compile") command.insert(command.end(), {"-o", scratch_ / "out"});
    for (const Words& more : {flags, Words{"--"}, request_.options, options})
      command.insert(command.end(), more.begin(), more.end());
    return seconds_of(command);
  }

  double plainly(const Words& options) const {
    Request request = request_;
    request.options.insert(request.options.end(), options.begin(), options.end());
    return compile_plainly(request);
  }

  /// The first compile makes the precompiled header, and is not timed.
  double with_warm_pch() {
    const Words options{"--pch", "--pch-dir=" + scratch_.path()};
    if (!std::exchange(has_pch_, true)) plainly(options);
    return edit().plainly(options);
  }

  double in_process(HeaderMode mode) const {
    Request request = request_;
    request.header_mode = mode;
    const Stopwatch stopwatch;
    compiler_.compile(request);
    return stopwatch.seconds();
  }

 private:
  static Compiler fresh_compiler() { return Compiler({.cache = {.use_disk = false}}); }

  Words with_flags(Words command, std::string_view arch_flag) const {
    command.insert(command.end(), {request_.file, concat(arch_flag, request_.arch)});
    for (const std::string& folder : request_.include_dirs) command.push_back("-I" + folder);
    for (const std::string& define : request_.defines) command.push_back("-D" + define);
    return command;
  }

  double seconds_of(const Words& command) const {
    const Finished finished =
        run_process(command, {"WHITTLE_CACHE_DIR=" + scratch_ / "cache", "WHITTLE_CACHE_READ_ONLY="});
    if (finished.status != 0) throw Error(ErrorKind::compile, finished.errors);
    return finished.seconds;
  }

  ScratchFolder scratch_;
  Request request_;
  std::string text_;
  int edits_ = 0;
  bool has_pch_ = false;
  Compiler compiler_ = fresh_compiler();
};

}  // namespace

int run(const PlainCommand& command) {
  Request request = command.request;
  request.source = read_source(request.file);
  compile_plainly(request);
  return kDone;
}

std::vector<Series> series_for(const Request& request) {
  const auto s = std::make_shared<BenchedSource>(request);
  // An untimed compile comes first, so that each series is right even if the one before it is left out.
  const auto after_one = [s](const auto& compile, bool edits) {
    return [s, compile, edits] {
      compile();
      if (edits) s->edit();
      return compile();
    };
  };
  const auto outside = [s] { return s->in_fresh_process("compile", {}); };
  const auto inside = [s] { return s->in_process(HeaderMode::sliced); };
  return {
      {"nvcc", false, [s] { return s->nvcc(); }},
      {"stock", false, [s] { return s->in_fresh_process("bench-plain", {}); }},
      {"nvrtc-minimal", false, [s] { return s->in_fresh_process("bench-plain", {}, {"--minimal"}); }},
      {"minimal", false, [s] { return s->forget().in_fresh_process("compile", {"--headers=minimal"}); }},
      {"cold", false, [s] { return s->forget().in_fresh_process("compile", {}); }},
      {"edited", false, after_one(outside, true)},
      {"hit", false, after_one(outside, false)},
      {"stock", true, [s] { return s->plainly({}); }},
      {"nvrtc-minimal", true, [s] { return s->plainly({"--minimal"}); }},
      {"pch", true, [s] { return s->with_warm_pch(); }},
      {"minimal", true, [s] { return s->edit().in_process(HeaderMode::minimal); }},
      {"cold", true, [s] { return s->forget().in_process(HeaderMode::sliced); }},
      {"edited", true, after_one(inside, true)},
      {"hit", true,
       [inside] {
         // One hit is too short to time, and finds the processor's caches cold.
         constexpr int kHits = 100;
         inside();
         double seconds = 0;
         for (int i = 0; i < kHits; ++i) seconds += inside();
         return seconds / kHits;
       }},
  };
}

}  // namespace whittle::cli
