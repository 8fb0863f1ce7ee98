#include "core/operation.hpp"

#include <memory>
#include <string>

#include "core/text.hpp"

namespace redgrid::detail {

Error as_error(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& other) {
    return {Errc::callback_failed, "a callback threw " + in_quotes(other.what())};
  } catch (...) {
    return {Errc::callback_failed, "a callback threw"};
  }
}

bool Operation::refuse() noexcept {
  const std::optional<Errc> refusal = engine().refusal();
  if (refusal && !(refusal == Errc::shut_down && has(is_cleanup))) {
    fail(*refusal, explain_refusal(*refusal));
  }
  return settled();
}

void Operation::wait() {
  if (done()) return;
  Cork::release();
  if ((set(is_awaited) & is_awaited) == 0) {
    sleeper_ = Sleeper::current();
    set(has_sleeper);
    sleeper_.sleep_until([this] { return done(); });
    return;
  }
  set(has_more_sleepers);
  for (auto state = state_.load(); (state & is_done) == 0; state = state_.load())
    state_.wait(state);
}

bool Operation::observe(Observer& observer) noexcept {
  observer_ = &observer;
  return (set(is_observed) & is_done) == 0;
}

void Operation::fail(std::exception_ptr error) noexcept {
  if (settle()) finish(std::move(error));
}

void Operation::fail(Errc code, std::string_view cause) noexcept {
  if (settle()) finish(std::make_exception_ptr(scope_.error(code, cause)));
}

void Operation::finish(std::exception_ptr error) noexcept {
  error_ = std::move(error);
  announce(set(is_done));
}

bool Operation::succeed() noexcept {
  for (auto flags = state_.load(); (flags & is_settled) == 0;) {
    if (!state_.compare_exchange_weak(flags, flags | is_settled | is_done)) continue;
    announce(flags);
    return true;
  }
  return false;
}

void Operation::announce(std::uint32_t flags) noexcept {
  if ((flags & is_abandoned) != 0) dispose_unclaimed();
  if ((flags & has_sleeper) != 0) sleeper_.wake();
  if ((flags & has_more_sleepers) != 0) state_.notify_all();
  if ((flags & is_observed) != 0) observer_->on_done();
  if ((flags & is_grouped) != 0) tell_group();
}

void Operation::dispose_unclaimed() noexcept {
  if (!error_) {
    discard();
  } else if (!has(is_hushed)) {
    const Error error = as_error(error_);
    if (error.errc() == Errc::cancelled) return;
    engine().log(LogLevel::warning, std::string("nobody saw this error: ") + error.what());
  }
}

void AnyPending::Abandon::operator()(Operation* operation) const noexcept {
  // After a fork, what the operation holds is the parent's.
  if (operation->engine().forked()) return;
  if (!operation->claimed_ && (operation->set(Operation::is_abandoned) & Operation::is_done) != 0) {
    operation->dispose_unclaimed();
  }
  operation->release(operation->spare_ ? 2 : 1);
}

const Scope& AnyPending::scope() const noexcept { return operation_->scope(); }
bool AnyPending::done() const noexcept { return operation_->done(); }
void AnyPending::mark_claimed() const noexcept { operation_->claimed_ = true; }

void AnyPending::start() const {
  if (!operation_->refuse()) operation_->start();
}

void AnyPending::run() const {
  if (operation_->refuse()) return;
  check_awaitable();
  operation_->run();
  operation_->wait();
}

void AnyPending::wait() const {
  check_awaitable();
  operation_->wait();
}

void AnyPending::check_awaitable() const {
  if (done()) return;
  if (operation_->engine().forked()) {
    throw scope().error(Errc::forked, explain_refusal(Errc::forked));
  }
  if (operation_->has(Operation::is_held_back)) {
    throw scope().error(Errc::would_deadlock, "the call waits in a batch; execute that first");
  }
  if (EventLoop::current() != nullptr) {
    throw scope().error(Errc::would_deadlock, "the I/O thread cannot wait for a call");
  }
}

void AnyPending::cancel() const {
  // It may end at once, and whoever is told may destroy this.
  if (!operation_->engine().forked()) Ref<Operation>(operation_.get())->cancel();
}

Function<void()> AnyPending::canceller() const {
  return [operation = Ref<Operation>(operation_.get())] {
    if (!operation->engine().forked()) Ref<Operation>(operation)->cancel();
  };
}

bool AnyPending::observe(Observer& observer) const noexcept {
  // After a fork it would never end, and the observer learns why by looking.
  return !operation_->engine().forked() && operation_->observe(observer);
}

bool AnyPending::stop_observing() const noexcept {
  auto state = operation_->state_.load();
  while ((state & Operation::is_done) == 0) {
    if (operation_->state_.compare_exchange_weak(state, state & ~Operation::is_observed))
      return true;
  }
  return false;
}

void AnyPending::post(Function<void()> task) const {
  operation_->engine().run_callback(std::move(task));
}

void AnyPending::throw_if_failed() const {
  if (!operation_->error()) return;
  mark_claimed();
  // What is thrown shares nothing with the operation, which another thread may destroy:
  // ThreadSanitizer cannot see the standard library's reference counts, and would report a race.
  try {
    std::rethrow_exception(operation_->error());
  } catch (const Error& error) {
    throw Error(error.errc(), error.what());
  } catch (...) {
    operation_->error_ = nullptr;  // a callback's own, which only this caller sees
    throw;
  }
}

void when_done(Operation& operation, Function<void()> then) {
  struct Step final : Observer {
    explicit Step(Function<void()> step) : action(std::move(step)) {}
    void on_done() noexcept override { std::unique_ptr<Step>(this)->action(); }
    Function<void()> action;
  };
  auto* step = new Step(std::move(then));
  if (!operation.observe(*step)) step->on_done();
}

void after_round(Function<void()> task) {
  if (EventLoop* loop = EventLoop::current()) {
    // Behind the writes that the round has posted: whoever the task wakes may take our core.
    loop->post([loop, task = std::move(task)]() mutable { loop->post(std::move(task)); });
  } else {
    task();
  }
}

Error current_error() { return as_error(std::current_exception()); }

Errc code_of(const std::exception_ptr& error) noexcept { return as_error(error).errc(); }

}  // namespace redgrid::detail
