#include "workers/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace whittle::workers {
namespace {

constexpr uint64_t kLargestBody = uint64_t{1} << 30U;

struct Header {
  MessageKind kind;
  uint64_t size;
};

}  // namespace

Channel::~Channel() { ::close(socket_); }

void Channel::wait_for(int16_t event, const AbortCheck& check_abort) const {
  constexpr int kTickMilliseconds = 10;
  if (errno != EAGAIN && errno != EINTR) throw ChannelClosed();
  pollfd state{.fd = socket_, .events = event, .revents = 0};
  ::poll(&state, 1, check_abort ? kTickMilliseconds : -1);
  if (check_abort) check_abort();
}

void Channel::write(std::string_view bytes, const AbortCheck& check_abort) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0) wait_for(POLLOUT, check_abort);
    if (sent > 0) bytes.remove_prefix(static_cast<size_t>(sent));
  }
}

std::string Channel::read(size_t size, const AbortCheck& check_abort) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t got = ::recv(socket_, bytes.data() + done, size - done, MSG_DONTWAIT);
    if (got == 0) throw ChannelClosed();
    if (got < 0) wait_for(POLLIN, check_abort);
    if (got > 0) done += static_cast<size_t>(got);
  }
  return bytes;
}

void Channel::send(MessageKind kind, std::string_view body, const AbortCheck& check_abort) const {
  write(encode(Header{kind, body.size()}), check_abort);
  write(body, check_abort);
}

Message Channel::receive(const AbortCheck& check_abort) const {
  const std::optional<Header> header = decode<Header>(read(sizeof(Header), check_abort));
  if (!header || header->size > kLargestBody) throw ChannelClosed();
  return {header->kind, read(header->size, check_abort)};
}

}  // namespace whittle::workers
