#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include <redgrid/testing/redis_connection.hpp>
#include <redgrid/testing/reply.hpp>

namespace redgrid::testing {

/// What a server's port speaks. The certificates are `Certificates::shared()`.
enum class Tls {
  off,         ///< Plain text.
  on,          ///< TLS.
  mutual,      ///< TLS, and clients must present a certificate.
  other_host,  ///< TLS with a trusted certificate that names another host.
};

/// What a server runs as.
enum class ServerMode { standalone, cluster, sentinel };

/// How to set up a `RedisServer`.
struct ServerOptions {
  /// Extra lines of redis.conf, such as `"requirepass secret"` or `"user ada on >pw ~* +@all"`.
  std::vector<std::string> config{};
  Tls tls = Tls::off;
  ServerMode mode = ServerMode::standalone;
  /// If false, the port refuses connections until `start()`.
  bool start = true;
};

/// A private server on a loopback port that stays reserved for it even while it is down.
///
/// It runs `redis-server`, or the program that REDGRID_TEST_SERVER names. DEBUG is allowed. The
/// fixtures and replication sign in as a user of their own, `fixture`, so a test may lock down or
/// change every other. Any thread may call any method.
class RedisServer {
 public:
  /// Throws, with the server's log in the message, if it does not start.
  explicit RedisServer(const ServerOptions& options = {});
  RedisServer(RedisServer&&) noexcept;
  RedisServer& operator=(RedisServer&&) noexcept;
  ~RedisServer();

  /// The major version of the server program.
  static int major_version();

  /// `redis://127.0.0.1:port`, or `rediss://` with TLS. It holds no credentials.
  [[nodiscard]] std::string url() const;
  /// `127.0.0.1:port`.
  [[nodiscard]] std::string address() const;
  /// Its TCP port.
  [[nodiscard]] std::uint16_t port() const;
  /// Its Unix socket, which is always plain text.
  [[nodiscard]] std::filesystem::path socket_path() const;
  /// Its process id. Throws if it is down.
  [[nodiscard]] pid_t pid() const;
  /// Whether it is neither down nor paused.
  [[nodiscard]] bool running() const;
  /// All that it has logged.
  [[nodiscard]] std::string log() const;

  /// Adds a line to redis.conf, for the next start.
  void configure(std::string_view line);
  /// Starts it if it is down, and returns once it serves. It is empty unless a snapshot was saved.
  void start();
  /// Kills it, and returns once it is gone.
  void kill();
  /// Kills it and starts it again.
  void restart();
  /// Freezes it. Its sockets stay open, and its port still accepts connections.
  void pause();
  /// Lets it go on.
  void resume();

  /// Runs a command, with every permission, on a connection that this object keeps.
  Reply command(const std::vector<std::string>& arguments);
  /// One field of INFO, such as `connected_clients`; empty if there is none.
  [[nodiscard]] std::string info(std::string_view field);
  /// Another connection with every permission, for commands that block or subscribe.
  [[nodiscard]] RedisConnection connect() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace redgrid::testing
