#pragma once

#include <mutex>

#include "cache/slice_store.hpp"
#include "cache/store.hpp"
#include "workers/channel.hpp"

namespace whittle::workers {

/// The worker's end of the channel. Any thread may use it, because a header index is stored from a second thread.
class ParentConnection {
 public:
  void send(MessageKind kind, std::string_view body) {
    const std::lock_guard lock(mutex_);
    channel_.send(kind, body);
  }

  Message ask(MessageKind kind, std::string_view body) {
    const std::lock_guard lock(mutex_);
    channel_.send(kind, body);
    return channel_.receive();
  }

  /// This is for use between tasks, when there is only one thread.
  Message receive() const { return channel_.receive(); }

 private:
  Channel channel_{kChannelDescriptor};
  std::mutex mutex_;
};

/// The parent's cache, as the worker's only store.
class ParentStore final : public cache::Store {
 public:
  explicit ParentStore(ParentConnection& parent) : parent_(parent) {}

  std::optional<cache::Entry> get(const Digest& key) override {
    return cache::Entry::parse(parent_.ask(MessageKind::get, encode(key)).body, cache::Check::quick);
  }
  void put(const cache::Entry& entry) override { parent_.send(MessageKind::put, entry.bytes()); }
  std::unique_ptr<cache::KeyLock> try_lock(const Digest& key) override {
    return body_of<bool>(parent_.ask(MessageKind::try_lock, encode(key))) ? std::make_unique<Lock>(parent_) : nullptr;
  }
  cache::Scope scope() const override { return cache::Scope::process; }
  CacheOutcome outcome() const override { return CacheOutcome::disk; }

 private:
  class Lock final : public cache::KeyLock {
   public:
    explicit Lock(ParentConnection& parent) : parent_(parent) {}
    ~Lock() override {
      try {
        parent_.send(MessageKind::unlock, {});
      } catch (...) {
        std::_Exit(0);  // The parent has gone.
      }
    }

   private:
    ParentConnection& parent_;
  };

  ParentConnection& parent_;
};

class ParentSliceStore final : public cache::SliceStore {
 public:
  explicit ParentSliceStore(ParentConnection& parent) : parent_(parent) {}

  std::optional<cache::SliceEntry> find_slice_entry(const Digest& key) override {
    return body_of<std::optional<cache::SliceEntry>>(parent_.ask(MessageKind::get_slice, encode(key)));
  }
  void insert_slice_entry(const Digest& key, std::string_view payload) override {
    parent_.send(MessageKind::put_slice, encode(SliceRecord{key, std::string(payload)}));
  }

 private:
  ParentConnection& parent_;
};

}  // namespace whittle::workers
