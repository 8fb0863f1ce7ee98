#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include "coordination/flow.hpp"
#include "executor/subscriber.hpp"

namespace redgrid::detail {

/// What one attempt of a wait has found.
class Attempt {
 public:
  /// The wait is over.
  static Attempt done() { return {Kind::done, {}}; }
  /// The server said no. Try again on a message, at the next re-check, or after `pause`.
  static Attempt refused(Duration pause = Duration::forever()) { return {Kind::refused, pause}; }
  /// Try again when something in this client wakes the flow, or at the next re-check.
  static Attempt queued() { return {Kind::queued, Duration::forever()}; }

 private:
  friend class WaitLoop;
  enum class Kind { done, refused, queued };
  Attempt(Kind kind, Duration pause) : kind_(kind), pause_(pause) {}

  Kind kind_;
  Duration pause_;
};

/// The one way to wait for something in Redis: try, subscribe, try, sleep, look again.
///
/// The first attempt fails like any call. From then on the wait rides out whatever is transient,
/// and messages are only hints: it also looks after each (re)subscription and on a timer.
class WaitLoop final : Subscriber::Listener {
 public:
  /// `channel` is where a change is announced, if anywhere. It is asked for at the first refusal.
  WaitLoop(Flow& flow, Instant deadline, Channel (*channel)(const Target&) = nullptr)
      : flow_(flow), deadline_(deadline), channel_of_(channel) {}
  WaitLoop(const WaitLoop&) = delete;
  WaitLoop& operator=(const WaitLoop&) = delete;
  ~WaitLoop();

  /// Repeats `Task<Attempt> attempt()` until it is done (true) or the deadline has passed (false).
  /// There is always one attempt, and a last one at the deadline.
  template <class Step>
  Task<bool> run(Step& attempt) {
    for (bool last = expired();; last = expired()) {
      Attempt outcome = Attempt::queued();
      try {
        outcome = co_await attempt();
      } catch (const Error& error) {
        outcome = ride_out(error);
      }
      if (outcome.kind_ == Attempt::Kind::done) co_return true;
      if (last) co_return false;
      co_await flow_.sleep_until(prepare_to_sleep(outcome));
      check();
    }
  }

  [[nodiscard]] bool expired() const { return deadline_ < never && Clock::now() >= deadline_; }
  [[nodiscard]] Instant deadline() const noexcept { return deadline_; }
  /// From now on errors that are transient do not end the wait.
  void begin_waiting() noexcept;
  /// Listens on `channel` from now on, in place of any other.
  void listen_on(Channel channel);
  /// The number that the latest message consisted of, or else zero.
  [[nodiscard]] std::uint64_t number_heard() const noexcept { return number_heard_; }

 private:
  Attempt ride_out(const Error& error);
  Instant prepare_to_sleep(const Attempt& outcome);
  void check();

  void on_live() override { flow_.wake(); }
  void on_message(std::string_view /*channel*/, const std::string& message) override;
  void on_failed(const Error& cause) override;

  Flow& flow_;
  Instant deadline_;
  Channel (*channel_of_)(const Target&);
  std::optional<Channel> channel_;
  std::optional<Instant> waiting_since_;
  unsigned failures_ = 0;
  std::atomic<bool> denied_{false};
  std::atomic<std::uint64_t> number_heard_{0};
};

}  // namespace redgrid::detail
