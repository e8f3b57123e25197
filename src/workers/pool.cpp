#include "workers/pool.hpp"

#include <sched.h>

#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::workers {
namespace {

/// After this, an idle worker's memory is worth more than its quick start.
constexpr std::chrono::minutes kLongestIdle(5);

void require_wanted(const Request& request, const Cancellation& cancellation) {
  if (!cancellation.is_cancelled()) return;
  throw Error(ErrorKind::cancelled,
              concat("the compile of '", request.file.empty() ? "source.cu" : request.file, "' was cancelled"));
}

}  // namespace

unsigned processor_count() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

Pool::Pool(compile::Pipeline& pipeline, WorkerOptions options) : pipeline_(pipeline), options_(std::move(options)) {
  if (options_.count == 0) options_.count = processor_count();
}

Pool::~Pool() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  has_news_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Pool::submit(Task task) {
  const std::lock_guard lock(mutex_);
  if (tasks_.size() >= idle_threads_ && threads_.size() < options_.count) threads_.emplace_back([this] { serve(); });
  tasks_.push_back(std::move(task));
  has_news_.notify_one();
}

void Pool::serve() {
  std::optional<WorkerProcess> worker;
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_threads_;
    has_news_.wait_for(lock, kLongestIdle, [this] { return !tasks_.empty() || is_closing_; });
    --idle_threads_;
    if (tasks_.empty() && is_closing_) return;
    Task task;
    if (!tasks_.empty()) {
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    lock.unlock();
    if (task)
      task([&](const Request& request, const Cancellation& cancellation) {
        return compile(request, cancellation, worker);
      });
    if (!task) worker.reset();
  }
}

bool Pool::start(std::optional<WorkerProcess>& worker) {
  if (worker && worker->is_fit()) return true;
  if (uses_threads_) return false;
  for (int tries_left = 2;; --tries_left) {  // One may be killed as it starts.
    try {
      worker.emplace(pipeline_, options_);
      ++workers_started_;
      return true;
    } catch (const Error& error) {
      if (tries_left != 0) continue;
      // Once one has run, the caller counts on workers to contain a crash.
      if (pipeline_.client() == compile::Client::untrusted || workers_started_ != 0) throw;
      if (!uses_threads_.exchange(true)) log_warning(concat(error.what(), "; compiling on threads"));
      return false;
    }
  }
}

Image Pool::compile(const Request& request, const Cancellation& cancellation, std::optional<WorkerProcess>& worker) {
  require_wanted(request, cancellation);
  return pipeline_.compile(request, [&](std::string_view text, const compile::Job& job, compile::Timeline& timeline) {
    require_wanted(request, cancellation);
    if (!timeline.measure("load", [&] { return start(worker); })) return pipeline_.build_here(job, timeline);
    Request whole = request;
    whole.source = text;
    return worker->build(std::move(whole), job, timeline, cancellation, index_turns_);
  });
}

}  // namespace whittle::workers
