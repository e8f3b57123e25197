#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <numeric>
#include <thread>

#include "compiler/job.hpp"
#include "figures.hpp"
#include "json/result.hpp"
#include "support/process.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "whittle/batch.hpp"
#include "whittle/example_kernels.hpp"
#include "whittle/scratch_folder.hpp"
#include "whittle/terminal.hpp"
#include "workers/pool.hpp"

namespace whittle::benchmark {
namespace {

using cli::fixed;

constexpr std::string_view kSweptKernel = R"(#include <cub/block/block_reduce.cuh>

extern "C" __global__ void block_sum(const float* x, float* sums) {
  using Reduce = cub::BlockReduce<float, 32 * WARP_COUNT>;
  __shared__ Reduce::TempStorage scratch;
  float sum = 0;
  for (int i = 0; i < PER_THREAD; ++i) sum += x[(blockIdx.x * PER_THREAD + i) * blockDim.x + threadIdx.x];
  sum = Reduce(scratch).Sum(sum);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
)";

std::string cli_path() { return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "whittle"; }

/// Calls `work(i)` `count` times from that many threads, and returns the seconds for each call.
double seconds_each(unsigned threads, size_t count, const std::function<void(size_t)>& work) {
  const Stopwatch stopwatch;
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> runners;
  runners.reserve(threads);
  for (unsigned i = 0; i < threads; ++i) {
    runners.push_back(std::async(std::launch::async, [&] {
      for (size_t index = 0; (index = next++) < count;) work(index);
    }));
  }
  for (std::future<void>& runner : runners) runner.get();
  return stopwatch.seconds() / static_cast<double>(count);
}

double seconds_of(const Finished& done) {
  if (done.status != 0) throw Error(ErrorKind::compile, done.errors);
  return done.seconds;
}

/// Repeats one request on one connection, and returns how long each took. It parses no more than it must, so that the
/// server is what is measured.
std::vector<double> hammer(const std::string& socket, const std::string& body, double seconds) {
  const std::string request =
      concat("POST /v1/compile HTTP/1.1\r\nHost: localhost\r\nContent-Length: ", body.size(), "\r\n\r\n", body);
  const int descriptor = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  socket.copy(address.sun_path, sizeof address.sun_path - 1);
  if (::connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    throw Error(ErrorKind::usage, "cannot connect");
  std::vector<double> times;
  std::string block(size_t{1} << 16U, '\0');
  for (const Stopwatch whole; whole.seconds() < seconds;) {
    const Stopwatch one;
    ::send(descriptor, request.data(), request.size(), MSG_NOSIGNAL);
    std::string answer;
    while (!answer.ends_with("}\n")) {
      const ssize_t got = ::read(descriptor, block.data(), block.size());
      if (got <= 0) throw Error(ErrorKind::usage, "the server closed the connection");
      answer.append(block, 0, static_cast<size_t>(got));
    }
    if (!answer.starts_with("HTTP/1.1 200")) throw Error(ErrorKind::usage, answer);
    times.push_back(one.seconds());
  }
  ::close(descriptor);
  return times;
}

}  // namespace

Figures measure_service() {
  constexpr double kSeconds = 3;
  const cli::ScratchFolder folder;
  const Process server({cli_path(), "serve", "--socket", folder / "s"},
                       {"WHITTLE_CACHE_DIR=" + folder.path(), "WHITTLE_SHARED_CACHE=none", "WHITTLE_TOKEN=none"});
  while (server.is_running() && server.output().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  Figures figures;
  for (const char* kernel : {"saxpy.cu", "block_sum.cu"}) {
    const std::string body = json::Json{{"source", cli::example_kernels().at(kernel)}, {"arch", "sm_90"}}.dump();
    hammer(folder / "s", body, 0.01);
    for (const unsigned connections : {1U, 16U}) {
      std::vector<std::vector<double>> each(connections);
      seconds_each(connections, connections, [&](size_t i) { each[i] = hammer(folder / "s", body, kSeconds); });
      std::vector<double> times;
      for (const std::vector<double>& some : each) times.insert(times.end(), some.begin(), some.end());
      const bool has_target = connections == 1;
      figures.push_back({concat("cached ", kernel, " on ", connections, " connection(s)"),
                         concat(fixed(static_cast<double>(times.size()) / kSeconds, 0), " a second, p50 ",
                                cli::milliseconds(median(times)), ", p99 ", cli::milliseconds(quantile(times, 0.99))),
                         has_target ? "p50 0.5 ms" : "", !has_target || median(times) < 0.5e-3});
    }
  }
  return figures;
}

Figures measure_sweep() {
  const unsigned cores = workers::processor_count();
  const cli::ScratchFolder folder;
  const std::string file = folder / "sweep.cu";
  write_output(file, kSweptKernel);
  std::vector<int> values(16);
  std::iota(values.begin(), values.end(), 1);
  const std::vector<std::string> sweeps{"WARP_COUNT=" + join(values, ","), "PER_THREAD=" + join(values, ",")};
  const std::vector<cli::BatchItem> variants = cli::expand_batch({.arch = "sm_90"}, {file}, sweeps);
  const auto count = static_cast<double>(variants.size());

  int runs = 0;
  const auto sweep = [&](unsigned jobs) {
    return seconds_of(run_process(
        {cli_path(), "compile", file, "--arch", "sm_90", "--sweep", sweeps[0], "--sweep", sweeps[1], "-j", concat(jobs),
         "-o", folder / "out"},
        {"WHITTLE_CACHE_DIR=" + (folder / concat(++runs)), "WHITTLE_SHARED_CACHE=none", "WHITTLE_SERVER=none"}));
  };
  const double parallel = median({sweep(cores), sweep(cores), sweep(cores)});
  const double serial = sweep(1);

  // Stock NVRTC is timed on a sample that is spread over the sweep.
  const auto sampled = [&variants](size_t i) -> const Request& { return variants[i * 37 % variants.size()].request; };
  const toolkit::Installation installation = toolkit::find_installation({});
  const auto in_process = [&, &nvrtc = toolkit::Nvrtc::load(installation)](size_t i) {
    Request request = sampled(i);
    request.source = kSweptKernel;
    if (!nvrtc.compile(compiler::Job(request, installation).input.stock_program()).succeeded())
      throw Error(ErrorKind::compile, "stock NVRTC fails");
  };
  const double loop = count * seconds_each(1, 8, in_process);
  const double threads = count * seconds_each(cores, cores, in_process);
  const double processes = count * seconds_each(cores, 4 * cores, [&](size_t i) {
                             seconds_of(run_process({cli_path(), "bench-plain", file, "--arch", "sm_90",
                                                     "-D" + sampled(i).defines[0], "-D" + sampled(i).defines[1]}));
                           });

  const auto row = [&](const std::string& what, double seconds) {
    return Figure{what, concat(fixed(seconds, 1), " s, ", fixed(loop / seconds, 1), "x")};
  };
  const bool has_targets = cores >= 16;
  return {row("256 variants, a loop over stock NVRTC", loop),
          row(concat("stock NVRTC on ", cores, " threads"), threads),
          row(concat("stock NVRTC on ", cores, " processes"), processes),
          row("Whittle on one worker", serial),
          {concat("Whittle on ", cores, " workers"), row("", parallel).value, "50x on 16 cores",
           !has_targets || loop / parallel >= 50},
          {"the same, over one worker", fixed(serial / parallel, 1) + "x", "12x on 16 cores",
           !has_targets || serial / parallel >= 12}};
}

}  // namespace whittle::benchmark
