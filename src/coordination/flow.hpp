#pragma once

#include <condition_variable>
#include <coroutine>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "coordination/task.hpp"
#include "executor/call.hpp"

namespace redgrid::detail {

/// An operation of several steps, written once as a coroutine. Run by a blocking caller, every
/// `co_await` below blocks that thread instead of suspending. Started in the background, the
/// coroutine goes on wherever the awaited thing ends: mostly on the I/O thread.
class Flow : public Operation {
  class Reception;
  class Nap;
  class Hop;

 public:
  Flow(Scope scope, std::stop_token stop) : Operation(std::move(scope)), stop_(std::move(stop)) {}

  void start() final;
  void run() final;
  void cancel() final;

  /// Sends a call to the master and gives its reply, or throws. Cancelling the flow cancels it.
  [[nodiscard]] Reception send(const PendingCall& call);
  /// The same for a call that must be heard out, even if the flow is cancelled.
  [[nodiscard]] Reception send_to_the_end(const PendingCall& call);
  /// Runs another operation in this flow's manner, and throws its error. Cancelling the flow
  /// cancels it.
  Task<> run_step(const AnyPending& step);
  /// Sleeps, even if interrupted, until an operation that wakes this flow has ended. A call that
  /// has not by `deadline` is given up.
  Task<> outwait(Call& call, Instant deadline);

  /// Sleeps until `wake` or `deadline`. A wake-up that came earlier counts, and an interruption
  /// is one.
  [[nodiscard]] Nap sleep_until(Instant deadline);
  /// Thread-safe, and never runs the flow on the calling thread.
  void wake();

  /// Moves to a thread that may run user code.
  [[nodiscard]] Hop to_user_thread();

  /// Whether the flow has been cancelled, or the client is shutting down.
  [[nodiscard]] bool interrupted() const noexcept { return cancelled_ || engine().stopping(); }
  void throw_if_interrupted() const;

  /// Cuts the timeout of the calls sent from now on, so that they end by `deadline`.
  void limit_calls(Instant deadline) noexcept { call_limit_ = deadline; }
  /// Whether it runs on its caller's thread, and only a shutdown can interrupt it.
  [[nodiscard]] bool undisturbed() const noexcept { return blocking_ && !stop_.stop_possible(); }

 protected:
  /// Produces the value.
  virtual Task<> body() = 0;

 private:
  class Reception final : Observer {
   public:
    Reception(Flow& flow, const PendingCall& call, bool cancellable)
        : flow_(flow), call_(call), cancellable_(cancellable) {}

    bool await_ready();
    bool await_suspend(std::coroutine_handle<> caller) noexcept {
      caller_ = caller;
      return call_.observe(*this);
    }
    Reply& await_resume();

   private:
    void on_done() noexcept override { caller_.resume(); }

    Flow& flow_;
    const PendingCall& call_;
    bool cancellable_;
    std::coroutine_handle<> caller_;
  };

  class Nap {
   public:
    Nap(Flow& flow, Instant deadline) : flow_(flow), deadline_(deadline) {}
    bool await_ready();
    bool await_suspend(std::coroutine_handle<> caller);
    void await_resume();

   private:
    Flow& flow_;
    Instant deadline_;
    std::optional<EventLoop::AlarmId> alarm_;
  };

  class Hop {
   public:
    explicit Hop(Flow& flow) : flow_(flow) {}
    [[nodiscard]] bool await_ready() const noexcept { return flow_.blocking_; }
    void await_suspend(std::coroutine_handle<> caller) const {
      flow_.engine().run_callback(caller);
    }
    void await_resume() const noexcept {}

   private:
    Flow& flow_;
  };

  struct Canceller {
    Flow* flow;
    void operator()() const { flow->cancel(); }
  };
  struct Waker {
    Flow* flow;
    void operator()() const { flow->wake(); }
  };

  static Detached drive(Ref<Flow> self);

  std::stop_token stop_;
  std::optional<std::stop_callback<Canceller>> on_stop_;
  std::optional<std::stop_callback<Waker>> on_shutdown_;
  std::atomic<bool> cancelled_{false};
  bool blocking_ = false;
  Instant call_limit_ = never;

  std::mutex mutex_;  // guards this group
  std::condition_variable woken_signal_;
  bool woken_ = false;
  std::coroutine_handle<> sleeper_;
  Ref<Call> current_call_;
};

/// Makes a flow of `Task<Raw> step(Flow&)`. A `Raw` that nobody claims is destroyed, which is how
/// a grant is undone.
template <class Raw, class Step>
Pending<Raw> make_flow(Scope scope, std::stop_token stop, Step step) {
  struct Made final : Flow {
    Made(Scope scope, std::stop_token stop, Step&& given)
        : Flow(std::move(scope), std::move(stop)), step(std::move(given)) {}

    Task<> body() override { value = co_await step(*this); }
    void discard() noexcept override { value = Raw(); }

    Step step;
    Raw value{};
  };
  auto* flow = new Made(std::move(scope), std::move(stop), std::move(step));
  return {flow, flow->value};
}

/// Shares what holds user code, and has it destroyed where user code may run.
template <class T>
std::shared_ptr<T> hold_user_code(Engine& engine, std::unique_ptr<T> code) {
  return {code.release(), [pool = engine.callbacks](T* held) {
            std::unique_ptr<T> owned(held);
            if (EventLoop::current() != nullptr) pool.post([owned = std::move(owned)] {});
          }};
}

}  // namespace redgrid::detail
