#pragma once

#include <cstddef>
#include <memory>
#include <optional>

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
    /// An attempt to open has failed, or an open connection has ended.
    virtual void on_closed(const Error& cause) = 0;

   protected:
    ~Handler() = default;
  };

  Connection(Engine& engine, Address address, Handler& handler);

  /// Makes one attempt, once the back-off allows it. Does nothing unless closed.
  void open();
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

  [[nodiscard]] const Address& address() const noexcept { return address_; }

 private:
  enum class State { closed, pausing, dialling, greeting, ready };

  void on_timer();
  void become_ready();

  void on_connected() override;
  void on_received(std::string_view bytes) override;
  void on_written(std::size_t bytes) override;
  void on_failed(std::string_view cause) override;

  Engine& engine_;
  Address address_;
  Handler& handler_;
  State state_ = State::closed;
  std::shared_ptr<Socket> socket_;
  ReplyParser parser_;
  std::optional<Greeting> greeting_;
  Timer timer_;
  unsigned failures_ = 0;
  Instant next_attempt_{};
};

}  // namespace redgrid::detail
