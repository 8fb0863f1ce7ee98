#include "coordination/flow.hpp"

#include <algorithm>

#include "coordination/convoy.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail {

void Flow::start() { drive(Ref<Flow>(this)).resume(); }

void Flow::run() {
  blocking_ = true;
  start();
}

Detached Flow::drive(Ref<Flow> self) {
  Engine& engine = self->engine();
  ++engine.running_flows;
  if (self->stop_.stop_possible()) self->on_stop_.emplace(self->stop_, Canceller{self.get()});

  std::exception_ptr error;
  try {
    if (self->cancelled_) self->throw_if_interrupted();
    co_await self->body();
  } catch (...) {
    error = std::current_exception();
  }
  self->on_stop_.reset();
  self->on_shutdown_.reset();
  if (self->settle()) self->finish(std::move(error));
  --engine.running_flows;
}

void Flow::cancel() {
  const Ref<Flow> self(this);  // cancelling the call may end the flow
  cancelled_ = true;
  std::unique_lock lock(mutex_);
  const Ref<Call> call = current_call_;
  lock.unlock();
  wake();
  if (!call) return;
  // A flow in the background goes on where its call ends, which must not be inside a stop callback.
  if (blocking_) {
    call->cancel();
  } else {
    engine().loop.post([call] { call->cancel(); });
  }
}

void Flow::throw_if_interrupted() const {
  if (cancelled_) throw scope().error(Errc::cancelled, "cancelled");
  if (engine().stopping()) throw scope().error(Errc::shut_down, explain_refusal(Errc::shut_down));
}

Flow::Reception Flow::send(const PendingCall& call) { return {*this, call, true}; }
Flow::Reception Flow::send_to_the_end(const PendingCall& call) { return {*this, call, false}; }
Flow::Nap Flow::sleep_until(Instant deadline) { return {*this, deadline}; }
Flow::Hop Flow::to_user_thread() { return Hop(*this); }

Task<> Flow::run_step(const AnyPending& step) {
  if (undisturbed()) {
    step.run();
  } else {
    step.start();
    when_done(step.operation(), [self = Ref<Flow>(this)] { self->wake(); });
    while (!step.done()) {
      if (cancelled_) step.cancel();
      co_await sleep_until(never);
    }
  }
  step.throw_if_failed();
}

Task<> Flow::outwait(Call& call, Instant deadline) {
  while (!call.done()) {
    const bool late = Clock::now() >= deadline;
    if (late) call.give_up(Errc::timeout, "no reply came within the timeout");
    co_await sleep_until(late ? never : deadline);
  }
}

bool Flow::Reception::await_ready() {
  Call& call = call_.call();
  cancellable_ = cancellable_ && !flow_.undisturbed();
  if (cancellable_) {
    const std::scoped_lock lock(flow_.mutex_);
    flow_.current_call_ = &call;
  }
  if (cancellable_ && flow_.cancelled_) call.cancel();

  if (!call.settled()) {
    const Instant now = Clock::now();
    call.master_only = true;
    call.blocks_caller = flow_.blocking_;
    call.deadline = std::min(now + call.scope().timeout, flow_.call_limit_) + call.allowance;
    auto& executor = flow_.engine().service<Executor>();
    if (flow_.blocking_) {
      executor.run(call, now, cancellable_);
    } else if (!Convoy::admit(call)) {
      executor.submit(call);
    }
  }
  if (flow_.blocking_) call.wait();
  return call.done();
}

Reply& Flow::Reception::await_resume() {
  if (cancellable_) {
    const std::scoped_lock lock(flow_.mutex_);
    flow_.current_call_ = nullptr;
  }
  call_.throw_if_failed();
  return call_.value();
}

bool Flow::Nap::await_ready() {
  if (!flow_.on_shutdown_) flow_.on_shutdown_.emplace(flow_.engine().stop_token(), Waker{&flow_});
  if (!flow_.blocking_) return false;

  std::unique_lock lock(flow_.mutex_);
  const auto awake = [this] { return flow_.woken_; };
  if (deadline_ >= never) {
    flow_.woken_signal_.wait(lock, awake);
  } else {
    flow_.woken_signal_.wait_until(lock, deadline_, awake);
  }
  return true;
}

bool Flow::Nap::await_suspend(std::coroutine_handle<> caller) {
  if (deadline_ < never) {
    alarm_ = flow_.engine().loop.set_alarm(deadline_, [flow = Ref<Flow>(&flow_)] { flow->wake(); });
  }
  Flow& flow = flow_;
  const std::scoped_lock lock(flow.mutex_);
  if (flow.woken_) return false;
  flow.sleeper_ = caller;
  return true;
}

void Flow::Nap::await_resume() {
  if (alarm_) flow_.engine().loop.cancel_alarm(*alarm_);
  const std::scoped_lock lock(flow_.mutex_);
  flow_.woken_ = false;
}

void Flow::wake() {
  std::unique_lock lock(mutex_);
  woken_ = true;
  const std::coroutine_handle<> sleeper = std::exchange(sleeper_, nullptr);
  lock.unlock();
  if (sleeper) {
    engine().loop.post(sleeper);
  } else {
    woken_signal_.notify_one();
  }
}

}  // namespace redgrid::detail
