#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "connection/connection.hpp"
#include "executor/lane.hpp"

namespace redgrid::detail {

/// A connection on which a lone blocking caller does its own I/O, sparing it two thread switches.
/// The I/O thread opens it and closes it when idle. Whatever needs a retry goes to a lane.
class DirectLine final : Connection::Handler {
 public:
  DirectLine(Engine& engine, Router& router, Endpoint endpoint, Lane& fallback);
  ~DirectLine();

  /// Carries out the call, or passes it to the lane. False if the line is not free just now.
  bool try_run(Call& call, Instant now);

  [[nodiscard]] bool busy() const noexcept { return state_ == State::busy; }

  // On the I/O thread.

  /// Ends the connection unless a call is using it.
  void drop_if_free();
  /// Ends the connection, and with it a call that is using it.
  void drop();
  /// The same for good.
  void close();

 private:
  enum class State { absent, opening, free, busy, closed };

  void on_ready(const ServerInfo& server) override;
  void on_reply(Reply& /*reply*/) override {}
  void on_closed(const Error& cause) override;

  void close_if_idle();
  void close_descriptor();
  [[nodiscard]] bool still_open() const;
  /// Throws when the connection fails or the deadline passes.
  Reply exchange(Request& request, Instant deadline);
  void await(short event, Instant deadline) const;

  Engine& engine_;
  Router& router_;
  Lane& fallback_;
  Connection opener_;
  Timer idle_timer_;

  std::atomic<State> state_{State::absent};
  std::atomic<Instant> last_used_{};
  std::mutex descriptor_mutex_;  // for ending the connection under its user
  int descriptor_ = -1;

  // Belong to the thread that made the line busy.
  WriteBuffer out_;
  WireState wire_;
  ReplyParser parser_;
  using ReadBuffer = std::array<char, std::size_t{64} * 1024>;
  std::unique_ptr<ReadBuffer> incoming_ = std::make_unique_for_overwrite<ReadBuffer>();
};

}  // namespace redgrid::detail
