#pragma once

#include <string>
#include <string_view>

#include <redgrid/commands.hpp>
#include <redgrid/config.hpp>

namespace redgrid {

/// A connection to Redis or Valkey: a cheap, copyable, thread-safe handle.
///
/// It shuts down when its last copy is gone. Object handles, guards and subscriptions count as
/// copies; futures do not.
class Client : public Commands<view::Blocking> {
 public:
  /// Connects to 127.0.0.1:6379.
  Client();
  /// Connects to a URL or to `host:port`; see `Config::from_url`.
  explicit Client(std::string_view url);
  /// Connects, and throws if that fails, unless `config.lazy_connect` is set.
  explicit Client(Config config);

  /// The settings that the client was made with.
  [[nodiscard]] const Config& config() const noexcept;
  /// The random UUID that begins this client's lock owner ids.
  [[nodiscard]] const std::string& id() const noexcept;

  /// Ends waits, lets calls and queued releases finish for up to `shutdown_timeout`, and closes
  /// the connections. A hold still in use is signalled lost and left to expire. From then on every
  /// call fails with `Errc::shut_down`.
  void shutdown() const noexcept;

 private:
  friend detail::Binding;
};

}  // namespace redgrid
