#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "executor/call.hpp"

namespace redgrid::detail::tasks {

class ResultBoard;
class Desk;

/// One caller's wait for the outcome of a task. It is on the `ResultBoard` until it ends.
class ResultWait final : public Operation {
 public:
  /// How the caller came by the task.
  enum class Origin : std::uint8_t {
    /// Submitted under a generated id. Its outcome is sent to this client unasked.
    fresh,
    /// Submitted under an id that an earlier task may have had, so a message is only a hint.
    named,
    /// Someone else's.
    foreign,
  };

  ResultWait(Scope scope, std::string id, Origin origin, std::stop_token stop = {});

  void start() override;
  void cancel() override;

  /// Notes that the task is stored, so that its absence means something from now on.
  void confirm();
  /// Asks the server, and calls `then` when that is over.
  void look(Function<void()> then = {});
  /// Ends with a stored outcome. The caller has taken the wait off the board.
  void conclude(std::string_view outcome);

  [[nodiscard]] const std::string& id() const noexcept { return id_; }
  [[nodiscard]] Origin origin() const noexcept { return origin_; }
  [[nodiscard]] bool abandoned() const noexcept { return has(is_abandoned); }

  std::string value;
  /// Set before the start: a call that stores the task, for the wait to send.
  PendingCall submission;
  /// Set before the start.
  Instant deadline = never;

 private:
  friend ResultBoard;
  struct Canceller {
    ResultWait* wait;
    void operator()() const { wait->cancel(); }
  };

  void on_submitted();
  void on_looked(const Call& call);
  void give_up(const std::exception_ptr& error);
  [[nodiscard]] Error error_of(Errc code, std::string_view cause) const;

  ResultBoard& board_;
  std::string id_;
  Origin origin_;
  std::stop_token stop_;
  std::atomic<bool> answered_{false};

  // The board's, under its lock.
  Desk* desk_ = nullptr;
  bool confirmed_ = false;
  /// Whether a message came that could not be acted on yet.
  bool hinted_ = false;
  unsigned subscriptions_seen_ = 0;
  /// In reviews.
  unsigned age_ = 0;
  unsigned next_look_ = 2;
  std::optional<EventLoop::AlarmId> alarm_;
  /// The I/O thread's: whether it is in line for a look.
  bool in_line_ = false;

  std::optional<std::stop_callback<Canceller>> on_stop_;  // last, as it may be running
};

}  // namespace redgrid::detail::tasks
