#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "support/archive.hpp"
#include "support/digest.hpp"
#include "whittle/log.hpp"

namespace whittle::workers {

/// A worker finds its end of the channel at this descriptor.
inline constexpr int kChannelDescriptor = 3;

/// A worker and its parent are of the same build, so these messages are not a stored format.
enum class MessageKind : uint64_t {
  handshake,  ///< The parent sends what the worker needs to start. The worker answers with an empty one when ready.
  task,       ///< The parent sends a task. The worker ends it with a result or a failure.
  result,
  failure,    ///< The body is a Failure.
  get,        ///< The worker sends a key. The parent answers with that entry, or with an empty body.
  put,        ///< The worker sends an entry to store.
  get_slice,  ///< These two do the same for a cache::SliceStore.
  put_slice,
  try_lock,  ///< The worker sends a key. The parent answers whether it has claimed it for the worker.
  unlock,    ///< The worker gives its claim up.
  sought,    ///< A confined worker sends the paths that its task sought in vain, before it ends the task.
  log,       ///< The body is a LogRecord.
};

struct Message {
  MessageKind kind = MessageKind::handshake;
  std::string body;
};

struct LogRecord {
  LogLevel level = LogLevel::debug;
  std::string text;

  friend void fields(auto& archive, LogRecord& record) { archive(record.level, record.text); }
};

struct SliceRecord {
  Digest key;
  std::string payload;

  friend void fields(auto& archive, SliceRecord& record) { archive(record.key, record.payload); }
};

/// The other end has gone, or has sent something malformed.
struct ChannelClosed : std::runtime_error {
  ChannelClosed() : std::runtime_error("the channel to the worker is closed") {}
};

/// Throws ChannelClosed if the body is not a T.
template <class T>
T body_of(const Message& message) {
  std::optional<T> value = decode<T>(message.body);
  if (!value) throw ChannelClosed();
  return std::move(*value);
}

/// Carries messages over a stream socket, which it owns.
class Channel {
 public:
  /// This is called every few milliseconds during a wait, and ends the wait by throwing. Without one, a wait has no
  /// end.
  using AbortCheck = std::function<void()>;

  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  void send(MessageKind kind, std::string_view body, const AbortCheck& check_abort = {}) const;
  Message receive(const AbortCheck& check_abort = {}) const;

 private:
  void write(std::string_view bytes, const AbortCheck& check_abort) const;
  std::string read(size_t size, const AbortCheck& check_abort) const;
  void wait_for(int16_t event, const AbortCheck& check_abort) const;

  int socket_;
};

}  // namespace whittle::workers
