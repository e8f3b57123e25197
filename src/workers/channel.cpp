#include "workers/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/archive.hpp"

namespace whittle::workers {
namespace {

constexpr uint64_t kLargestBody = uint64_t{1} << 30U;

struct Header {
  Say say;
  uint64_t size;
};

}  // namespace

Channel::~Channel() { ::close(socket_); }

void Channel::wait_for(int16_t event, const Watch& watch) const {
  constexpr int kTick = 10;  // Milliseconds.
  if (errno != EAGAIN && errno != EINTR) throw ChannelClosed();
  pollfd state{.fd = socket_, .events = event, .revents = 0};
  ::poll(&state, 1, watch ? kTick : -1);
  if (watch) watch();
}

void Channel::write(std::string_view bytes, const Watch& watch) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) wait_for(POLLOUT, watch);
    if (sent > 0) bytes.remove_prefix(static_cast<size_t>(sent));
  }
}

std::string Channel::read(size_t size, const Watch& watch) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t got = ::recv(socket_, bytes.data() + done, size - done, MSG_DONTWAIT);
    if (got == 0) throw ChannelClosed();
    if (got < 0) wait_for(POLLIN, watch);
    if (got > 0) done += static_cast<size_t>(got);
  }
  return bytes;
}

void Channel::send(Say say, std::string_view body, const Watch& watch) const {
  write(encode(Header{say, body.size()}), watch);
  write(body, watch);
}

Message Channel::receive(const Watch& watch) const {
  const std::optional<Header> header = decode<Header>(read(sizeof(Header), watch));
  if (!header || header->size > kLargestBody) throw ChannelClosed();
  return {header->say, read(header->size, watch)};
}

}  // namespace whittle::workers
