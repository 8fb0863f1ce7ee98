#include "coordination/hold.hpp"

#include <algorithm>
#include <utility>

#include "coordination/watchdog.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

constexpr Instant lapsed{};

// The margin covers clocks that run at different speeds, and the time to tell the holder.
Instant good_until(Instant asked, Nanoseconds lease) {
  return asked + lease - std::min<Nanoseconds>(lease / 10, lease / 100 + 20ms);
}

}  // namespace

Hold::Hold(Scope scope, std::optional<Lease> fixed)
    : scope_(std::move(scope)),
      renewed_lease_(engine_of(scope_).config.lock_watchdog_timeout.milliseconds()),
      lease_(fixed ? fixed->length : renewed_lease_),
      renewed_(!fixed) {}

bool Hold::held() const noexcept {
  if (engine_of(scope_).forked()) return false;
  // Whoever sees the time pass makes that final, so a late renewal cannot bring the hold back.
  for (Instant until = good_until_; until != lapsed;) {
    if (now() < until) return true;
    if (good_until_.compare_exchange_weak(until, lapsed)) break;
  }
  return false;
}

Nanoseconds Hold::time_left() const noexcept {
  return std::max(good_until_.load() - now(), Nanoseconds());
}

bool Hold::confirm(Instant asked, Milliseconds lease) noexcept {
  const Instant confirmed = good_until(asked, lease);
  for (Instant until = good_until_; held();) {
    if (until >= confirmed || good_until_.compare_exchange_weak(until, confirmed)) {
      return until != lapsed;
    }
    if (until == lapsed) break;
  }
  return false;
}

bool Hold::begin(Instant asked) {
  began_ = asked;
  return watch(asked, lease_, asked + Watchdog::period_of(*this));
}

bool Hold::begin_briefly(Instant asked, Milliseconds brief) {
  began_ = Clock::now();
  return watch(asked, brief, began_ + std::min<Nanoseconds>(Watchdog::longest_sleep, brief / 10));
}

bool Hold::watch(Instant asked, Milliseconds lease, Instant due) {
  asked_ = asked;
  good_until_ = good_until(asked, lease);
  return held() && engine_of(scope_).service<Watchdog>().watch(shared_from_this(), due);
}

bool Hold::lose() noexcept {
  Engine& engine = engine_of(scope_);
  if (engine.forked() || ended_.exchange(true)) return false;
  const auto self = shared_from_this();
  good_until_ = lapsed;
  engine.service<Watchdog>().forget(*this, Watchdog::End::lost);
  engine.signals.post([loss = loss_]() mutable { loss.request_stop(); });
  on_lost();
  return true;
}

void Hold::warn_of_loss(std::string_view text) {
  if (warned_.exchange(true)) return;
  engine_of(scope_).log(LogLevel::warning, scope_.target->describe().append(": ").append(text));
}

Pending<bool> Hold::release() {
  const bool was_held = held() && !ended_.exchange(true);
  if (was_held) {
    good_until_ = lapsed;
    engine_of(scope_).service<Watchdog>().forget(*this, Watchdog::End::released);
  } else {
    lose();
  }
  auto released = make_flow<bool>(scope_, {}, [self = shared_from_this(), was_held](Flow& flow) {
    return run_release(flow, self, was_held);
  });
  if (was_held) released.operation().outlast_shutdown();
  return released;
}

Task<bool> Hold::run_release(Flow& flow, std::shared_ptr<Hold> hold, bool was_held) {
  if (was_held) {
    const bool freed = co_await hold->give_back(flow);
    if (freed) co_return true;
  } else {
    hold->clean_up();
  }
  hold->warn_of_loss("the hold had been lost before it was released");
  co_return false;
}

Pending<bool> Hold::extend(std::optional<Lease> fixed, std::stop_token stop) {
  return make_flow<bool>(scope_, std::move(stop), [self = shared_from_this(), fixed](Flow& flow) {
    return run_extend(flow, self, fixed);
  });
}

Task<bool> Hold::run_extend(Flow& flow, std::shared_ptr<Hold> hold, std::optional<Lease> fixed) {
  const Milliseconds lease = fixed ? fixed->length : hold->renewed_lease_;
  const Instant asked = Clock::now();
  const PendingCall renewal = hold->renewal(lease);
  const Reply& reply = co_await flow.send(renewal);
  if (reply.integer() == 0 || !hold->confirm(asked, lease)) {
    hold->lose();
    co_return false;
  }
  if (!fixed) hold->renewed_ = true;
  co_return true;
}

Task<> await_replication(Flow& flow, Grant& grant) {
  Hold& hold = *grant.hold();
  Engine& engine = flow.engine();
  const Node& master = engine.service<Executor>().master_of(hold.scope().target->slot);
  if (master.grants_at_once(hold.asked())) co_return;

  std::exception_ptr failure;
  try {
    const PendingCall write = hold.renewal(hold.lease());
    write.call().allowance = engine.config.replica_ack_timeout.nanoseconds() * 2;
    const Instant asked = Clock::now();
    const Reply& still_ours = co_await flow.send(write);
    if (still_ours.integer() == 1) {
      hold.confirm(asked, hold.lease());
      if (hold.held()) co_return;
    }
    hold.lose();
  } catch (const Error& error) {
    // Whatever became of the write, the grant is about to be undone.
    const bool doubt = error.errc() == Errc::outcome_unknown;
    failure = std::make_exception_ptr(doubt ? Error(Errc::not_replicated, error.what()) : error);
  }
  const Pending<bool> undo = grant.detach()->release();
  undo.operation().hush();
  if (flow.interrupted()) {
    undo.start();
  } else {
    try {
      co_await flow.run_step(undo);
    } catch (const Error&) {  // it goes on in the background
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::stop_token fired_token() {
  std::stop_source source;
  source.request_stop();
  return source.get_token();
}

void check_lease(const Scope& scope, std::optional<Lease> lease) {
  if (lease && lease->length <= 0ms) {
    throw scope.error(Errc::invalid_argument, "a lease must be positive; leave it out for renewal");
  }
}

}  // namespace redgrid::detail
