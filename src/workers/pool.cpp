#include "workers/pool.hpp"

#include <sched.h>

#include "support/log.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::workers {
namespace {

/// After this, an idle worker's memory is worth more than its quick start.
constexpr std::chrono::minutes kLongestIdle(5);

}  // namespace

unsigned processor_count() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return static_cast<unsigned>(CPU_COUNT(&allowed));
  return std::max(1U, std::thread::hardware_concurrency());
}

Pool::Pool(cache::Cache& cache, WorkerOptions options, Isolation isolation)
    : cache_(cache), options_(std::move(options)), isolation_(isolation) {
  if (options_.count == 0) options_.count = processor_count();
}

Pool::~Pool() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  has_task_or_is_closing_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Pool::submit(Task task) {
  const std::lock_guard lock(mutex_);
  const bool has_idle_thread = idle_threads_ > tasks_.size();
  if (!has_idle_thread && threads_.size() < options_.count) threads_.emplace_back([this] { run_tasks(); });
  tasks_.push_back(std::move(task));
  has_task_or_is_closing_.notify_one();
}

void Pool::run_tasks() {
  Slot slot(*this);
  for (;;) {
    std::unique_lock lock(mutex_);
    ++idle_threads_;
    has_task_or_is_closing_.wait_for(lock, kLongestIdle, [this] { return !tasks_.empty() || is_closing_; });
    --idle_threads_;
    if (tasks_.empty()) {
      if (is_closing_) return;
      lock.unlock();
      slot.stop_worker();
      continue;
    }
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task(slot);
  }
}

WorkerProcess* Pool::Slot::ready_worker(std::string_view handshake, const std::string& lasting_options) {
  if (worker_ && lasting_options == lasting_options_ && worker_->is_reusable()) return &*worker_;
  lasting_options_ = lasting_options;
  if (pool_.has_no_workers_) return nullptr;
  for (int tries_left = 2;; --tries_left) {  // A worker may be killed just as it starts.
    try {
      WorkerProcess& started = worker_.emplace(pool_.cache_, pool_.options_, handshake);
      ++pool_.workers_started_;
      return &started;
    } catch (const Error& error) {
      if (tries_left != 0) continue;
      // Once a worker has run, the caller counts on workers to contain a crash.
      if (pool_.isolation_ == Isolation::required || pool_.workers_started_ != 0) throw;
      if (!pool_.has_no_workers_.exchange(true)) log_warning(concat(error.what(), "; compiling on threads"));
      return nullptr;
    }
  }
}

}  // namespace whittle::workers
