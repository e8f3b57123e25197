#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "support/digest.hpp"
#include "whittle/workers.hpp"

namespace whittle::remote {

/// The compiles that a server has in flight, each with the clients that wait for it. They wait here rather than in the
/// pipeline, where each would take up a thread. A compile is cancelled when its last client leaves. Any thread may use
/// this.
template <class Outcome>
class SharedCompiles {
 public:
  using Reply = std::function<void(const Outcome&)>;

  struct Compile {
    Digest key;
    Cancellation cancellation{};
    std::vector<Reply> replies{};
    size_t clients = 0;
  };

  /// Returns the compile that the client now waits for, and whether the caller must start it.
  std::pair<std::shared_ptr<Compile>, bool> join(const Digest& key, Reply reply) {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Compile>& compile = open_[key];
    if (!compile) compile = std::make_shared<Compile>(key);
    if (is_closed_) compile->cancellation.cancel();
    compile->replies.push_back(std::move(reply));
    return {compile, ++compile->clients == 1};
  }

  void leave(Compile& compile) {
    const std::lock_guard lock(mutex_);
    if (--compile.clients != 0) return;
    compile.cancellation.cancel();
    close(compile);
  }

  /// Returns the replies to make, in the order in which the clients came.
  std::vector<Reply> finish(Compile& compile) {
    const std::lock_guard lock(mutex_);
    close(compile);
    return std::move(compile.replies);
  }

  /// Cancels later compiles too.
  void cancel_all() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    for (const auto& open : open_) open.second->cancellation.cancel();
  }

 private:
  /// An equal request starts a compile of its own from now on.
  void close(const Compile& compile) {
    const auto found = open_.find(compile.key);
    if (found != open_.end() && found->second.get() == &compile) open_.erase(found);
  }

  std::mutex mutex_;
  std::unordered_map<Digest, std::shared_ptr<Compile>, DigestHash> open_;
  bool is_closed_ = false;
};

}  // namespace whittle::remote
