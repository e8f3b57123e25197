#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

namespace whittle::workers {

/// What a worker and its parent say to each other. Both are the same build, so this is no stored format.
enum class Say : uint64_t {
  hello,    ///< Parent: a Greeting. Worker: nothing, as it is ready.
  task,     ///< Parent: a Task.
  get,      ///< Worker: the key of an entry.
  entry,    ///< Parent: that entry, or nothing.
  put,      ///< Worker: an entry.
  turn,     ///< Worker: the key of an index that it lacks. Parent: whether to build it rather than look again.
  done,     ///< Worker: an Outcome.
  failure,  ///< Worker: a Failure.
};

struct Message {
  Say say = Say::hello;
  std::string body;
};

/// The other end has gone, or makes no sense.
struct ChannelClosed : std::runtime_error {
  ChannelClosed() : std::runtime_error("the channel to the worker is closed") {}
};

/// Messages over a stream socket, which it owns.
class Channel {
 public:
  /// Called every few milliseconds of waiting. It gives up by throwing. Without one, a wait has no end.
  using Watch = std::function<void()>;

  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  void send(Say say, std::string_view body, const Watch& watch = {}) const;
  Message receive(const Watch& watch = {}) const;

 private:
  void write(std::string_view bytes, const Watch& watch) const;
  std::string read(size_t size, const Watch& watch) const;
  void wait_for(int16_t event, const Watch& watch) const;

  int socket_;
};

}  // namespace whittle::workers
