#include "os/socket.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace redgrid::testing::detail {
namespace {

sockaddr_in loopback_endpoint(std::uint16_t port) {
  sockaddr_in endpoint{};
  endpoint.sin_family = AF_INET;
  endpoint.sin_port = htons(port);
  endpoint.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return endpoint;
}

void set_option(const Socket& socket, int level, int name, int value) {
  checked(::setsockopt(socket.fd(), level, name, &value, sizeof value), "setsockopt");
}

Socket open_socket(int family, int flags = 0) {
  Socket socket(checked(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "socket"));
  // Accepted sockets inherit this from their listener.
  if (family == AF_INET) set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

template <class Endpoint>
Socket connect_to(Socket socket, const Endpoint& endpoint) {
  const int result =
      ::connect(socket.fd(), reinterpret_cast<const sockaddr*>(&endpoint), sizeof endpoint);
  if (result < 0 && errno != EINPROGRESS) socket.close();
  return socket;
}

int bind_to(const Socket& socket, std::uint16_t port) {
  const sockaddr_in endpoint = loopback_endpoint(port);
  return ::bind(socket.fd(), reinterpret_cast<const sockaddr*>(&endpoint), sizeof endpoint);
}

}  // namespace

std::string loopback_address(std::uint16_t port) {
  return std::string(loopback) + ':' + std::to_string(port);
}

int poll_timeout(Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
  return static_cast<int>(
      std::clamp<std::int64_t>(left.count(), 0, std::numeric_limits<int>::max()));
}

Socket Socket::connect(std::uint16_t port) {
  return connect_to(open_socket(AF_INET), loopback_endpoint(port));
}

Socket Socket::begin_connect(std::uint16_t port) {
  return connect_to(open_socket(AF_INET, SOCK_NONBLOCK), loopback_endpoint(port));
}

Socket Socket::connect(const std::filesystem::path& path) {
  sockaddr_un endpoint{};
  endpoint.sun_family = AF_UNIX;
  if (path.native().size() >= sizeof endpoint.sun_path) {
    throw std::length_error(path.native() + " is too long for a socket: set a shorter TMPDIR");
  }
  path.native().copy(endpoint.sun_path, sizeof endpoint.sun_path);
  return connect_to(open_socket(AF_UNIX), endpoint);
}

Socket Socket::bind(std::uint16_t port) {
  Socket socket = open_socket(AF_INET);
  const int result = bind_to(socket, port);
  if (result < 0 && errno == EADDRINUSE && port != 0) return {};
  checked(result, "bind");
  return socket;
}

Socket Socket::listen(std::uint16_t port) {
  Socket socket = open_socket(AF_INET, SOCK_NONBLOCK);
  socket.reuse_address(true);
  checked(bind_to(socket, port), "bind");
  checked(::listen(socket.fd(), SOMAXCONN), "listen");
  return socket;
}

Socket Socket::accept() const { return Socket(::accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC)); }

std::uint16_t Socket::local_port() const {
  sockaddr_in endpoint{};
  socklen_t size = sizeof endpoint;
  checked(::getsockname(fd(), reinterpret_cast<sockaddr*>(&endpoint), &size), "getsockname");
  return ntohs(endpoint.sin_port);
}

void Socket::reuse_address(bool reuse) const {
  set_option(*this, SOL_SOCKET, SO_REUSEADDR, reuse ? 1 : 0);
}

std::optional<std::size_t> Socket::send_some(std::string_view bytes) const {
  const ssize_t sent = ::send(fd(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent >= 0) return static_cast<std::size_t>(sent);
  if (errno == EAGAIN) return 0;
  return std::nullopt;
}

bool Socket::send_all(std::string_view bytes) const {
  while (const auto sent = send_some(bytes)) {
    bytes.remove_prefix(*sent);
    if (bytes.empty()) return true;
    if (!wait(POLLOUT, Clock::time_point::max())) break;
  }
  return false;
}

std::optional<std::string> Socket::receive(std::size_t limit) const {
  std::string bytes(std::min(limit, max_read), '\0');
  const ssize_t size = ::recv(fd(), bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (size < 0 && errno == EAGAIN) return std::string();
  if (size <= 0) return std::nullopt;
  return bytes.substr(0, static_cast<std::size_t>(size));
}

bool Socket::wait(short events, Clock::time_point deadline) const {
  if (!descriptor_) return true;
  pollfd entry{fd(), events, 0};
  return TEMP_FAILURE_RETRY(::poll(&entry, 1, poll_timeout(deadline))) > 0;
}

void Socket::close_output() const { ::shutdown(fd(), SHUT_WR); }

void Socket::close() {
  if (descriptor_) ::shutdown(fd(), SHUT_RDWR);
  descriptor_ = {};
}

}  // namespace redgrid::testing::detail
