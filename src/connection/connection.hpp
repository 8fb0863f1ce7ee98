#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "connection/endpoint.hpp"
#include "connection/greeting.hpp"
#include "connection/reply_parser.hpp"
#include "connection/socket.hpp"
#include "core/engine.hpp"

namespace redgrid::detail {

/// A greeted RESP connection to one address, which can be opened again and again, with back-off.
/// For the I/O thread only.
class Connection final : Socket::Listener {
 public:
  /// May call any of the connection's methods from its callbacks.
  class Handler {
   public:
    virtual void on_ready(const ServerInfo& server) = 0;
    virtual void on_reply(Reply& reply) = 0;
    /// Some bytes, perhaps no whole reply, have come.
    virtual void on_traffic() {}
    virtual void on_written(std::size_t /*bytes*/) {}
    /// The host's name has come to stand for another server.
    virtual void on_name_moved() {}
    /// An attempt to open has failed, or an open connection has ended.
    virtual void on_closed(const Error& cause) = 0;

   protected:
    ~Handler() = default;
  };

  Connection(Engine& engine, Endpoint endpoint, Handler& handler);

  /// Makes one attempt, once the back-off allows it. Does nothing unless closed.
  void open();
  /// The same, whatever the back-off.
  void open_now();
  /// Closes without telling the handler.
  void close();
  /// Closes as if the network had failed.
  void fail(const Error& cause);
  /// Closes, but hands over the descriptor instead of ending the session.
  int release();

  [[nodiscard]] bool ready() const noexcept { return state_ == State::ready; }
  [[nodiscard]] bool writable() const { return ready() && !socket_->writing(); }
  /// Takes the bytes and leaves an empty buffer. Requires `writable()`.
  void write(WriteBuffer& bytes) { socket_->write(bytes); }

  [[nodiscard]] const Address& address() const noexcept { return endpoint_.address; }

 private:
  enum class State { closed, pausing, dialling, greeting, ready };

  void on_timer();
  void fetch_login(const CredentialsSource& source);
  void dial(Credentials login);
  void become_ready();

  void on_connected() override;
  void on_received(std::string_view bytes) override;
  void on_written(std::size_t bytes) override;
  void on_name_moved() override { handler_.on_name_moved(); }
  void on_failed(const Error& cause) override { fail(cause); }

  Engine& engine_;
  Endpoint endpoint_;
  Handler& handler_;
  State state_ = State::closed;
  std::shared_ptr<Socket> socket_;
  /// Lives as long as the attempt for which a login is being fetched.
  std::shared_ptr<Connection*> attempt_;
  Credentials login_;
  ReplyParser parser_;
  std::optional<Greeting> greeting_;
  Timer timer_;
  unsigned failures_ = 0;
  Instant next_attempt_{};
};

}  // namespace redgrid::detail
