#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "connection/connection.hpp"
#include "executor/lane.hpp"

namespace redgrid::detail {

/// A connection on which a lone blocking caller does its own I/O, sparing it two thread switches.
/// The I/O thread opens it and closes it when idle. Whatever needs a retry goes to a lane.
class DirectLine final : Connection::Handler {
 public:
  DirectLine(Engine& engine, Router& router, Endpoint endpoint);
  ~DirectLine();

  /// A call, or a blocking one and the one that rides behind it.
  static constexpr std::size_t max_calls = 2;
  /// Carries out the calls, or passes them to a lane. False if the line is not free just now.
  bool try_run(std::span<Call* const> calls, Instant now);

  [[nodiscard]] bool busy() const noexcept { return state_ == State::busy; }

  // On the I/O thread.

  /// Lets no further call use the present connection.
  void withdraw();
  /// Ends the connection, and with it a call that is using it.
  void drop();
  /// The same for good.
  void close();

 private:
  enum class State { absent, opening, free, busy, closed };

  void on_ready(const ServerInfo& server) override;
  void on_reply(Reply& /*reply*/) override {}
  void on_closed(const Error& cause) override;

  bool try_enter(Instant now);
  void leave(State next);
  void conclude(Request request, Reply& reply);
  void conclude(Request request, const Error& cause);
  void drop_if_free();
  void close_if_idle();
  void close_descriptor();
  /// Whether nothing has come, not even the connection's end.
  [[nodiscard]] bool quiet() const;
  // These throw when the connection fails or the deadline passes.
  void send_all(Instant deadline);
  Reply read_answer(Request& request, std::string_view& bytes, Instant deadline);
  /// Takes in what has arrived, without waiting.
  std::string_view receive();
  std::string_view spin_for_reply();
  void await(short event, Instant deadline) const;

  Engine& engine_;
  Router& router_;
  ReplyMeter& meter_;
  Connection opener_;
  Timer idle_timer_;

  std::atomic<State> state_{State::absent};
  std::atomic<bool> withdrawn_{false};
  std::atomic<Instant> last_used_{};
  std::mutex descriptor_mutex_;  // for ending the connection under its user
  int descriptor_ = -1;

  // Belong to the thread that made the line busy.
  WriteBuffer out_;
  WireState wire_;
  ReplyParser parser_;
  unsigned spin_failures_ = 0;
  unsigned calls_until_spin_ = 0;
  using ReadBuffer = std::array<char, std::size_t{64} * 1024>;
  std::unique_ptr<ReadBuffer> incoming_ = std::make_unique_for_overwrite<ReadBuffer>();
};

}  // namespace redgrid::detail
