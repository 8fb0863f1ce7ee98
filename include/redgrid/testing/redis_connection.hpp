#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <redgrid/testing/eventually.hpp>
#include <redgrid/testing/reply.hpp>

namespace redgrid::testing {

/// A connection was refused or closed, or a command got no reply in time.
class ConnectionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A plain blocking connection that shares no code with the client, so it can be a witness.
class RedisConnection {
 public:
  /// Connects to a loopback port.
  explicit RedisConnection(std::uint16_t port);
  /// Connects to a Unix socket.
  explicit RedisConnection(const std::filesystem::path& socket);
  RedisConnection(RedisConnection&&) noexcept;
  RedisConnection& operator=(RedisConnection&&) noexcept;
  ~RedisConnection();

  /// Sends a command and returns its reply, which may be an error.
  Reply command(const std::vector<std::string>& arguments,
                std::chrono::milliseconds timeout = std::chrono::seconds(30));
  /// Sends a command without waiting for its reply.
  void send(const std::vector<std::string>& arguments);
  /// The next reply or message; nothing on a timeout.
  [[nodiscard]] std::optional<Reply> receive(std::chrono::milliseconds timeout = default_timeout);
  /// Whether the other end has closed.
  [[nodiscard]] bool closed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace redgrid::testing
