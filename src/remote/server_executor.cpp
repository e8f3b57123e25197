#include "compiler/connect_to_server.hpp"
#include "dialect/host_compiler.hpp"
#include "image/diagnostics.hpp"
#include "remote/file_collector.hpp"
#include "remote/server_client.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using compiler::Compiled;
using compiler::Job;

/// Each round can reveal one more level of includes that only the preprocessor can follow.
constexpr int kMostRounds = 16;

/// Returns the dependencies with this machine's stamps, or nothing if they do not hold here.
std::optional<cache::Dependencies> as_on_this_machine(std::optional<cache::Dependencies> dependencies,
                                                      const cache::SourcePaths& paths) {
  if (!dependencies) return std::nullopt;
  if (dependencies->required_paths) dependencies->required_paths = paths.digest();
  const std::optional<std::vector<cache::NewStamp>> stamps = dependencies->check(paths);
  if (!stamps) return std::nullopt;
  dependencies->update_stamps(*stamps);
  return dependencies;
}

/// The toolkit of a client, which need not have one.
struct LocalToolkit {
  explicit LocalToolkit(toolkit::LazyInstallation& lazy) {
    try {
      installation = lazy.get();
      identity = compiler_identity(installation);
    } catch (const Error& error) {
      problem = error.what();
    }
  }

  toolkit::Installation installation;
  std::string identity;
  std::string problem;  ///< This says why there is none.
};

/// Has a server compile. It is unavailable, with one warning, if the server does not. Any thread may use it.
class ServerExecutor final : public compiler::Executor {
 public:
  ServerExecutor(const std::string& address, const CompilerOptions& options, toolkit::LazyInstallation& installation)
      : toolkit_(installation), client_(address, options, toolkit_.identity) {}

  const toolkit::Installation& installation() override { return toolkit_.installation; }

  /// A local compile never takes a server's word for its result. The image does not go to the shared cache either,
  /// which the server fills itself.
  compiler::StoreLocation location_for(const Digest& job_key) const override {
    return {Hasher().add(job_key).add("from a server").finish(), cache::Scope::machine};
  }

  /// The server joins them. If the client held a claim, a server that shares its cache would wait for it.
  bool joins_equal_requests() const override { return true; }

  std::optional<Compiled> compile(const Job& job, Timeline& /*timeline*/, const Cancellation& cancellation) override {
    try {
      Compiled compiled = ask_server(job, cancellation);
      if (!compiled.image.is_lenient || !has_better_headers(job)) return compiled;
    } catch (const CompileError&) {
      if (!has_better_headers(job)) throw;
    } catch (const ServerUnavailable& problem) {
      give_way(problem.what());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::usage) throw;
      give_way(error.what());  // The job is sound, but it cannot be put into a request.
    }
    return std::nullopt;
  }

 private:
  /// A server has only the stand-ins for the standard headers, and so compiles less of a file for nvcc.
  bool has_better_headers(const Job& job) const {
    return toolkit_.problem.empty() && !job.request.strict && job.header_mode == HeaderMode::sliced &&
           !dialect::host_compiler_path().empty();
  }

  Compiled ask_server(const Job& job, const Cancellation& cancellation) {
    if (client_.is_paused()) throw ServerUnavailable("it did not answer a moment ago");
    const Request request = compiler::without_folders(job, job.input.source, job.input.headers);
    FileCollector files(job.input, toolkit_.installation);
    ServerAnswer answer = client_.compile(request, files.listing(), cancellation);
    for (int round = 1; files.add_sought(answer.sought); ++round) {
      if (round == kMostRounds) throw ServerUnavailable(concat("it still lacked headers after ", round, " requests"));
      answer = client_.compile(request, files.listing(), cancellation);
    }
    if (!answer.compiled) {
      if (contains(answer.failure.log, kWithheldMark)) throw ServerUnavailable(image::first_error(answer.failure.log));
      answer.failure.raise();
    }

    Compiled& compiled = *answer.compiled;
    if (job.header_mode == HeaderMode::exact) compiled.image.header_mode = HeaderMode::exact;
    // The server's folders are in the client's order. If its toolkit differs, though, then a later process could not
    // tell whether that has changed.
    compiled.dependencies = as_on_this_machine(std::move(compiled.dependencies), job.input.paths);
    compiled.is_for_memory_only = !compiled.dependencies;
    if (compiled.is_for_memory_only)
      compiled.dependencies = as_on_this_machine(files.dependencies(answer.sought), job.input.paths);
    return std::move(compiled);
  }

  /// Leaves the job to the local executors, or throws if they have no NVRTC.
  void give_way(std::string_view cause) {
    const std::string problem = concat("the server at ", client_.address().name(), " did not compile (", cause, ")");
    if (!toolkit_.problem.empty()) throw Error(ErrorKind::environment, concat(problem, ", and ", toolkit_.problem));
    if (!has_warned_.exchange(true)) log_warning(problem + "; compiling locally");
  }

  const LocalToolkit toolkit_;
  ServerClient client_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace
}  // namespace whittle::remote

std::unique_ptr<whittle::compiler::Executor> whittle::compiler::connect_to_server(
    const std::string& address, const CompilerOptions& options, toolkit::LazyInstallation& installation) {
  return std::make_unique<remote::ServerExecutor>(address, options, installation);
}
