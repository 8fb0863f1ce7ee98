#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include <redgrid/testing/eventually.hpp>

namespace redgrid::testing {

namespace detail {
class Relay;
struct Rule;
}  // namespace detail

/// A one-shot fault that a `Proxy` has armed. Dropping the handle does not disarm it.
class Fault {
 public:
  explicit Fault(std::shared_ptr<detail::Rule> rule) : rule_(std::move(rule)) {}

  /// Whether it has struck.
  [[nodiscard]] bool triggered() const;
  /// Waits for it to strike, and says whether it did.
  [[nodiscard]] bool wait(std::chrono::milliseconds timeout = default_timeout) const;

 protected:
  [[nodiscard]] detail::Rule& rule() const { return *rule_; }

 private:
  std::shared_ptr<detail::Rule> rule_;
};

/// See `Proxy::hold_reply`.
class [[nodiscard]] HeldReply : public Fault {
 public:
  using Fault::Fault;

  /// Lets the reply through, and those behind it.
  void release() const;
};

/// See `Proxy::hold_request`.
class [[nodiscard]] HeldRequest : public Fault {
 public:
  using Fault::Fault;

  /// Hands the request to the server, and says whether the server has answered it in time.
  [[nodiscard]] bool deliver(std::chrono::milliseconds timeout = default_timeout) const;
};

/// See `Proxy::count_requests`.
class [[nodiscard]] RequestCounter {
 public:
  explicit RequestCounter(std::shared_ptr<detail::Rule> rule) : rule_(std::move(rule)) {}

  /// How many have reached the proxy, whatever became of them there.
  [[nodiscard]] std::size_t value() const;

 private:
  std::shared_ptr<detail::Rule> rule_;
};

/// A loopback TCP proxy that breaks connections on demand.
///
/// Any thread may call any method, and each takes effect before it returns. A one-shot fault
/// strikes the next command whose RESP bytes contain `bytes`. On a subscribed connection, where
/// messages mingle with replies, it may take a message for that command's reply. TLS passes
/// through unread, and each piece received counts as a command or a reply.
class Proxy {
 public:
  /// Listens on a port of its own, and forwards to `target_port` on loopback.
  explicit Proxy(std::uint16_t target_port);
  Proxy(Proxy&&) noexcept;
  Proxy& operator=(Proxy&&) noexcept;
  ~Proxy();

  /// `redis://127.0.0.1:port`.
  [[nodiscard]] std::string url() const;
  /// `127.0.0.1:port`.
  [[nodiscard]] std::string address() const;
  /// The port that it listens on.
  [[nodiscard]] std::uint16_t port() const;

  /// Drops all traffic and hides every close, on present and new connections, until `heal()`.
  void cut();
  /// Like `cut()`, but new connections work.
  void cut_existing();
  /// Refuses new connections until `heal()`.
  void refuse_connections();
  /// Ends cuts and refusals. A connection that has lost bytes never carries any again.
  void heal();
  /// Closes every present connection, at both ends.
  void close_connections();
  /// Delays all that the server sends from now on. Zero ends it.
  void delay_replies(std::chrono::milliseconds delay);
  /// Limits each direction of each connection. Zero ends it.
  void throttle(std::size_t bytes_per_second);

  /// Lets the command run, then closes the connection in place of its reply. Earlier replies
  /// arrive. It strikes when the server has answered.
  Fault drop_reply(std::string bytes);
  /// Lets the command run, and keeps its reply until released. It strikes when the server has
  /// answered.
  HeldReply hold_reply(std::string bytes);
  /// Keeps the command, with those received behind it, and closes the client's end: delivering
  /// it later makes a late copy. A cut, or closing the connections, loses it.
  HeldRequest hold_request(std::string bytes);
  /// Closes the connection as soon as `bytes` arrive, without reading the rest of the command.
  /// The server never gets all of it.
  Fault close_mid_request(std::string bytes);

  /// Counts the commands that contain `bytes`, from now on.
  RequestCounter count_requests(std::string bytes);
  /// How many connections it has ever accepted.
  [[nodiscard]] std::size_t accepted_connections() const;
  /// How many clients are connected now.
  [[nodiscard]] std::size_t open_connections() const;

 private:
  std::unique_ptr<detail::Relay> relay_;
};

}  // namespace redgrid::testing
