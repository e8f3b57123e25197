#include <array>

#include "cache/disk_store.hpp"
#include "figures.hpp"
#include "support/process.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "whittle/compiler.hpp"
#include "whittle/example_kernels.hpp"
#include "whittle/plain_compile.hpp"
#include "whittle/scratch_folder.hpp"
#include "whittle/terminal.hpp"

namespace whittle::benchmark {
namespace {

using cli::fixed;

template <class Work>
double seconds_each(int count, const Work& work) {
  const Stopwatch stopwatch;
  for (int i = 0; i < count; ++i) work();
  return stopwatch.seconds() / count;
}

/// A cache with one real result among many other entries.
class FilledCache {
 public:
  FilledCache(const Request& request, int entries) : request_(request) {
    for (int i = 0; i < entries; ++i) store();
    compiler_.compile(request_);
  }

  void store() { store_.put({cache::EntryKind::note, digest_of(concat(++stored_)), "filler"}); }
  void hit() const { compiler_.compile(request_); }

 private:
  const Request& request_;
  cli::ScratchFolder folder_;
  cache::DiskStore store_{folder_.path(), uint64_t{2} << 30U};
  Compiler compiler_{{.cache = {.memory_bytes = 0, .folder = folder_.path()}}};
  int stored_ = 0;
};

std::string microseconds(double seconds) { return fixed(seconds * 1e6, 2) + " us"; }

}  // namespace

Figures measure_cache() {
  const Request request{.source = std::string(cli::example_kernels().at("saxpy.cu")), .arch = "sm_90"};
  const Compiler in_memory({.cache = {.use_disk = false}});
  in_memory.compile(request);
  FilledCache small(request, 100);
  FilledCache large(request, 100'000);
  std::array<std::vector<double>, 6> samples;
  for (int round = 0; round < 15; ++round) {
    samples[0].push_back(cli::compile_plainly(request));
    samples[1].push_back(seconds_each(10'000, [&] { in_memory.compile(request); }));
    samples[2].push_back(seconds_each(500, [&] { small.hit(); }));
    samples[3].push_back(seconds_each(500, [&] { large.hit(); }));
    samples[4].push_back(seconds_each(20, [&] { small.store(); }));
    samples[5].push_back(seconds_each(20, [&] { large.store(); }));
  }
  const double gain = median(samples[0]) / median(samples[1]);
  const double hit_growth = median(samples[3]) / median(samples[2]);
  const double store_growth = median(samples[5]) / median(samples[4]);
  return {{"stock compile of saxpy", cli::milliseconds(median(samples[0]))},
          {"memory hit", microseconds(median(samples[1]))},
          {"stock over memory hit", fixed(gain, 0) + "x", "5000x", gain >= 5000},
          {"disk hit among 100 entries", microseconds(median(samples[2]))},
          {"disk hit among 100,000, relative", fixed(hit_growth, 2), "1.2", hit_growth <= 1.2},
          {"store among 100 entries", microseconds(median(samples[4]))},
          {"store among 100,000, relative", fixed(store_growth, 2), "2", store_growth <= 2}};
}

}  // namespace whittle::benchmark
