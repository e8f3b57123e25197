#include <algorithm>

#include "compiler/connect_to_server.hpp"
#include "dialect/host_compiler.hpp"
#include "headers/dependency_finder.hpp"
#include "remote/server_client.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using compiler::Compiled;
using compiler::Job;

/// The user's files as they are sent, and the state in which the client would send the same again.
struct UserFiles {
  headers::SelfContainedSource sent;
  std::optional<cache::Dependencies> dependencies;
};

UserFiles read_user_files(headers::TranslationUnit input, const toolkit::Installation& installation,
                          const cache::FileClock& clock) {
  UserFiles files{headers::make_self_contained(input, installation), {}};
  std::vector<std::string> read = files.sent.files_read;
  for (const auto& header : input.headers) read.push_back(header.first);
  input.effective.pre_includes = files.sent.indirect_names;  // Each is then recorded wherever it was sought.
  slice::SourceScanner scanner = headers::scanner_for(input);
  files.dependencies = headers::find_dependencies(input, read, clock, scanner);
  // The client cannot tell whether the code spells a path.
  if (files.dependencies) files.dependencies->required_paths = input.paths.digest();
  return files;
}

/// A file that was written a moment ago cannot be tracked until the clock has ticked. Waiting for that takes longer
/// than a hit on the server, so this waits only after a first try has failed.
UserFiles read_user_files(const headers::TranslationUnit& input, const toolkit::Installation& installation) {
  cache::FileClock clock;
  UserFiles files = read_user_files(input, installation, clock);
  if (files.dependencies) return files;
  clock.let_earlier_writes_settle();
  return read_user_files(input, installation, clock);
}

/// Returns what the server found in its toolkit, in terms of the client's folders. Returns nothing if the client's
/// toolkit differs in any of it.
std::optional<cache::Dependencies> toolkit_dependencies(const cache::Dependencies& of_server,
                                                        const cache::SourcePaths& paths,
                                                        const std::vector<std::string>& toolkit_folders) {
  cache::Dependencies own;
  for (cache::Dependency file : of_server.files) {
    // The server's folders are the source's, which it cannot see, and then its toolkit's.
    const bool is_in_toolkit = file.folder >= 1 && file.folder <= toolkit_folders.size();
    if (is_in_toolkit) {
      const auto folder = std::find(paths.folders.begin() + 1, paths.folders.end(), toolkit_folders[file.folder - 1]);
      file.folder = static_cast<uint32_t>(folder - paths.folders.begin());
    }
    if (is_in_toolkit || file.state != cache::Dependency::State::absent) own.files.push_back(std::move(file));
  }
  const std::optional<std::vector<cache::NewStamp>> stamps = own.check(paths);
  if (!stamps) return std::nullopt;
  own.update_stamps(*stamps);
  return own;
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

  /// The server compiled a rewritten request, so its image must not answer for a local compile. It does not go to the
  /// shared cache either, which the server fills itself.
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
    UserFiles files = read_user_files(job.input, toolkit_.installation);
    Compiled compiled = client_.compile(compiler::with_everything_in_memory(job, std::move(files.sent)), cancellation);
    if (job.header_mode == HeaderMode::exact) compiled.image.header_mode = HeaderMode::exact;

    std::optional<cache::Dependencies> on_toolkit;
    if (compiled.dependencies)
      on_toolkit = toolkit_dependencies(*compiled.dependencies, job.input.paths, toolkit_.installation.include_dirs);
    // A later process could not tell whether the server's toolkit has changed, unless it is the same as the client's.
    compiled.is_for_memory_only = !on_toolkit;
    compiled.dependencies = std::move(files.dependencies);
    if (compiled.dependencies && on_toolkit)
      std::ranges::move(on_toolkit->files, std::back_inserter(compiled.dependencies->files));
    return compiled;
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
