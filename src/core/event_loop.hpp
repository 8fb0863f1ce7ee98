#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <redgrid/detail/function.hpp>

#include "core/time.hpp"

namespace boost::asio {
class io_context;
}

namespace redgrid::detail {

/// The I/O thread. Its methods are thread-safe, unless they say otherwise.
class EventLoop {
 public:
  using AlarmId = std::pair<Instant, std::uint64_t>;

  EventLoop();
  ~EventLoop();

  /// The loop that the calling thread runs, if any.
  static EventLoop* current() noexcept;

  /// Starts the thread, which keeps `owner` alive.
  void start(std::shared_ptr<void> owner);
  /// Runs what has been posted, drops the alarms and ends the thread, waiting until `deadline`.
  void stop(Instant deadline);

  /// Runs `task` on the thread, unless that has stopped.
  void post(Function<void()> task);
  /// Runs `task` on the thread at `time`.
  AlarmId set_alarm(Instant time, Function<void()> task);
  /// Only on the loop's own thread does this guarantee that the task is not running.
  void cancel_alarm(const AlarmId& id);

  /// Has the thread stay awake for a moment, because a local server is about to answer, or no
  /// longer. On the I/O thread only.
  void look_out(bool expecting) noexcept;

  [[nodiscard]] boost::asio::io_context& context() noexcept;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// A repeatable alarm with one action. For the I/O thread only.
class Timer {
 public:
  Timer(EventLoop& loop, Function<void()> action) : loop_(loop), action_(std::move(action)) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  /// Makes sure that the action runs at `time` or earlier.
  void fire_by(Instant time);
  void cancel();

 private:
  EventLoop& loop_;
  Function<void()> action_;
  std::optional<EventLoop::AlarmId> alarm_;
};

}  // namespace redgrid::detail
