#include "compiler/connect_to_server.hpp"
#include "headers/dependency_finder.hpp"
#include "remote/server_client.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace whittle::remote {
namespace {

using compiler::Compiled;
using compiler::Job;

/// Returns the state of the user's files that were sent, under which the server's image stays right.
std::optional<cache::Dependencies> dependencies_of(const headers::TranslationUnit& input,
                                                   std::vector<std::string> files_sent, const cache::FileClock& clock) {
  for (const auto& header : input.headers) files_sent.push_back(header.first);
  slice::SourceScanner scanner = headers::scanner_for(input);
  std::optional<cache::Dependencies> dependencies = headers::find_dependencies(input, files_sent, clock, scanner);
  if (!dependencies || headers::reads_the_clock(scanner)) return std::nullopt;
  dependencies->required_paths = input.paths.digest();  // The client cannot tell whether the code spells a path.
  return dependencies;
}

/// Has a server compile. It is unavailable, with one warning, if the server does not. Any thread may use it.
class ServerExecutor final : public compiler::Executor {
 public:
  ServerExecutor(const std::string& address, const CompilerOptions& options) : client_(address, options) {
    try {
      installation_ = toolkit::find_installation(options.nvrtc);
      own_compiler_ = compiler_identity(installation_);
    } catch (const Error& error) {
      toolkit_problem_ = error.what();
    }
  }

  /// A client needs no NVRTC, so the installation may be empty.
  const toolkit::Installation& installation() override { return installation_; }

  /// The server's images have keys of their own. The server claims the job's key, perhaps in this very cache folder,
  /// and would wait for its own client if that held it. It also fills the shared cache itself.
  compiler::CacheSlot slot_for(const Digest& job_key) const override {
    return {Hasher().add(job_key).add("from a server").add(own_compiler_).finish(), cache::Reach::machine};
  }

  std::optional<Compiled> compile(const Job& job, Timeline& /*timeline*/, const Cancellation& cancellation) override {
    try {
      return ask_server(job, cancellation);
    } catch (const ServerUnavailable& problem) {
      give_way(problem.what());
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::usage) throw;
      give_way(error.what());  // The job is sound, but it cannot be put into a request.
    }
    return std::nullopt;
  }

 private:
  Compiled ask_server(const Job& job, const Cancellation& cancellation) {
    if (client_.is_paused()) throw ServerUnavailable("it did not answer a moment ago");
    cache::FileClock clock;
    if (job.input.may_include_files()) clock.let_earlier_writes_settle();
    const headers::SelfContainedSource files = headers::make_self_contained(job.input, installation_);
    Answer answer = client_.compile(compiler::with_everything_in_memory(job, files), cancellation);

    Compiled& compiled = answer.compiled;
    if (job.header_mode == HeaderMode::exact) compiled.image.header_mode = HeaderMode::exact;
    compiled.dependencies = dependencies_of(job.input, files.files_read, clock);
    // A later process could not tell whether the server has changed its compiler, unless that is the client's own.
    compiled.is_for_memory_only = own_compiler_.empty() || answer.compiler != own_compiler_;
    return std::move(compiled);
  }

  /// Leaves the job to the local executors, or throws if they have no NVRTC.
  void give_way(std::string_view cause) {
    const std::string problem = concat("the server at ", client_.address().name(), " did not compile (", cause, ")");
    if (!toolkit_problem_.empty()) throw Error(ErrorKind::environment, concat(problem, ", and ", toolkit_problem_));
    if (!has_warned_.exchange(true)) log_warning(problem + "; compiling locally");
  }

  ServerClient client_;
  toolkit::Installation installation_;
  std::string own_compiler_;
  std::string toolkit_problem_;
  std::atomic<bool> has_warned_ = false;
};

}  // namespace
}  // namespace whittle::remote

std::unique_ptr<whittle::compiler::Executor> whittle::compiler::connect_to_server(const std::string& address,
                                                                                  const CompilerOptions& options) {
  return std::make_unique<remote::ServerExecutor>(address, options);
}
