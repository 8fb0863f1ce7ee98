#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace redgrid::testing::detail {

using Clock = std::chrono::steady_clock;

/// The only host that the fixtures bind, announce or connect to.
inline constexpr const char* loopback = "127.0.0.1";

/// `127.0.0.1:port`.
std::string loopback_address(std::uint16_t port);

/// The timeout to give `poll` so that it returns no earlier than `deadline`.
int poll_timeout(Clock::time_point deadline);

/// A stream socket that never raises SIGPIPE. An empty one behaves as if its peer had closed.
class Socket {
 public:
  /// The most that one `receive` returns.
  static constexpr std::size_t max_read = std::size_t{16} * 1024;

  Socket() = default;
  explicit Socket(int fd) : descriptor_(fd) {}
  Socket(Socket&&) noexcept = default;
  Socket& operator=(Socket&&) noexcept = default;
  ~Socket() { close(); }

  /// Connects to a loopback port; empty if refused.
  static Socket connect(std::uint16_t port);
  /// Like `connect`, but does not wait on a listener whose backlog is full.
  static Socket begin_connect(std::uint16_t port);
  /// Connects to a Unix socket; empty if refused.
  static Socket connect(const std::filesystem::path& path);
  /// Binds a loopback port that nobody else has bound, or any such port for 0; empty if taken.
  static Socket bind(std::uint16_t port);
  /// Listens on a loopback port that a `PortReservation` is lending.
  static Socket listen(std::uint16_t port);

  /// The next waiting connection; empty if there is none.
  [[nodiscard]] Socket accept() const;
  [[nodiscard]] std::uint16_t local_port() const;
  void reuse_address(bool reuse) const;

  /// Sends what fits now and returns its size; nothing if the peer has closed.
  [[nodiscard]] std::optional<std::size_t> send_some(std::string_view bytes) const;
  /// Sends everything, and says whether the peer stayed open.
  [[nodiscard]] bool send_all(std::string_view bytes) const;
  /// What has arrived, which may be no bytes; nothing if the peer has closed.
  [[nodiscard]] std::optional<std::string> receive(std::size_t limit = max_read) const;
  /// Waits for one of `poll`'s events, and says whether it came.
  [[nodiscard]] bool wait(short events, Clock::time_point deadline) const;

  void close_output() const;
  /// Closes it even if a forked child holds a copy.
  void close();

  [[nodiscard]] int fd() const { return descriptor_.fd(); }
  explicit operator bool() const { return static_cast<bool>(descriptor_); }

 private:
  Descriptor descriptor_;
};

}  // namespace redgrid::testing::detail
