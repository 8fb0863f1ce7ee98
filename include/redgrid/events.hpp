#pragma once

/// \file
/// Listeners for what a client does. Each runs on the callback pool, in order and one event at a
/// time. One that falls 50,000 events behind misses the next, and `on_error` is told how many.

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <redgrid/error.hpp>
#include <redgrid/subscription.hpp>

namespace redgrid {

class Client;

/// A request that was answered, or a call that failed without an answer. It holds no values.
struct CommandEvent {
  /// Such as `HMGET`; `EVAL` for any script, and `MULTI` for an atomic batch.
  std::string command;
  /// The type and the key of the first call's object. A raw command has no key here.
  std::string type;
  std::string key;
  /// How many calls went as this one request.
  std::size_t calls = 1;
  /// Empty if no answer came.
  std::string server{};
  /// When it was last written; if no answer came, when it failed.
  std::chrono::system_clock::time_point start{};
  /// Zero if no answer came.
  std::chrono::nanoseconds duration{};
  std::optional<Errc> error{};
};

/// A change in the client's way to a server.
struct ConnectionEvent {
  enum class Type {
    connected,     ///< The shared connection is up.
    disconnected,  ///< It has ended, or cannot be made. Told once for each outage.
    failover,      ///< The server has taken a master's place.
  };

  Type type;
  std::string server;
  /// Why it is disconnected, or the address of the master that it replaces.
  std::string detail{};
};

/// Tells `observer` of each request from now on, for tracing. Its own calls are observed too.
Subscription observe_commands(const Client& client,
                              std::function<void(const CommandEvent&)> observer,
                              ErrorHandler on_error = {});

/// Tells `listener` of each server's present state, and then of every change.
Subscription observe_connections(const Client& client,
                                 std::function<void(const ConnectionEvent&)> listener,
                                 ErrorHandler on_error = {});

}  // namespace redgrid
