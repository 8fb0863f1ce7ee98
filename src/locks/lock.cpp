#include <utility>

#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/locks/lock.hpp>

#include "coordination/requested_hold.hpp"
#include "coordination/wait_loop.hpp"
#include "locks/force_unlock.lua.hpp"
#include "locks/local_line.hpp"
#include "locks/lock_names.hpp"
#include "locks/lock_parts.hpp"
#include "locks/lock_steps.lua.hpp"

namespace redgrid::detail::lock {
namespace {

// One script for every step, so that takes and releases of different locks merge.
constexpr Command step{.script = &lua::lock_steps,
                       .effect = Effect::idempotent,
                       .merge = Merge::any_keys,
                       .split = Split::element,
                       .takes_publish_verb = true};
constexpr Command force{.script = &lua::force_unlock, .takes_publish_verb = true};

LocalLines& lines_of(const Scope& scope) { return engine_of(scope).service<LocalLines>(); }

/// One hold of a plain or a fenced lock, under an owner id that is never used again.
class LockHold final : public RequestedHold {
 public:
  LockHold(const Scope& scope, std::optional<Lease> fixed)
      : RequestedHold(scope, fixed), owner_(engine_of(scope).unique_id()) {}

  /// Asks once. Returns nothing if the lock is now held, and else the rest of its holder's lease.
  Task<std::optional<Duration>> take(Flow& flow) {
    const Instant asked = Clock::now();
    const PendingCall pending = taking();
    co_await request(flow, pending);
    const std::int64_t answer = note_token(pending.value());
    conclude(answer == 0, asked);
    if (answer == 0) co_return std::nullopt;
    co_return answer < 0 ? Duration::forever() : Milliseconds(answer + 1);
  }

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override {
    return CallBuilder(scope(), renew).arg(owner_).arg(length.count()).build();
  }

 private:
  Task<bool> give_back(Flow& flow) override {
    LocalLines& lines = lines_of(scope());
    const auto successor = lines.begin_release(*this, !copy_at_large());
    const auto next = successor
                          ? std::make_shared<LockHold>(successor->flow->scope(), successor->lease)
                          : nullptr;
    const Instant asked = Clock::now();
    const PendingCall pending = next ? passing_to(*next) : freeing(copy_at_large());

    std::int64_t answer = -1;
    try {
      co_await let_go(flow, pending);
      answer = next ? next->note_token(pending.value()) : pending.value().integer();
    } catch (const Error&) {
      if (next) next->clean_up();
      lines.end_release(*this, successor.get(), {}, 0);
      throw;
    }

    Grant grant;
    if (next && answer >= 0) {
      if (next->begin(asked)) {
        grant = Grant(next);
      } else {
        next->clean_up();
      }
    }
    lines.end_release(*this, successor.get(), std::move(grant), rivals_among(answer));
    // A resend finds the lock gone if the first copy freed it.
    co_return answer >= 0 || pending.call().resent();
  }

  void on_lost() noexcept override { lines_of(scope()).lost(*this); }

  [[nodiscard]] bool fenced() const { return scope().target->kind == &fenced_lock::kind; }

  /// Gives the answer to a take or a pass as a plain lock would have it.
  std::int64_t note_token(const Reply& answer) {
    if (answer.is_integer()) return answer.integer();
    set_token(Coder<std::int64_t>(Codec::plain).decode(std::string(answer.text())));
    return 0;
  }

  [[nodiscard]] PendingCall taking() const {
    CallBuilder call(scope(), step);
    call.key(tombstone_of(*scope().target, owner_));
    if (fenced()) call.key(counter_of(*scope().target));
    return call.arg(fenced() ? "take+" : "take").arg(owner_).arg(lease().count()).build();
  }

  [[nodiscard]] PendingCall freeing(bool for_good) const override {
    CallBuilder call(scope(), step);
    if (for_good) call.key(tombstone_of(*scope().target, owner_));
    return call.arg(for_good ? "bury" : "free")
        .arg(owner_)
        .arg(channel_of(*scope().target).name)
        .build();
  }

  [[nodiscard]] PendingCall passing_to(const LockHold& next) const {
    CallBuilder call(scope(), step);
    if (next.fenced()) call.key(counter_of(*scope().target));
    return call.arg(next.fenced() ? "pass+" : "pass")
        .arg(owner_)
        .arg(next.owner_)
        .arg(next.lease().count())
        .build();
  }

  [[nodiscard]] std::int64_t rivals_among(std::int64_t subscribers) const {
    if (subscribers <= 0) return 0;
    const bool own =
        engine_of(scope()).service<Subscriber>().subscribed(channel_of(*scope().target));
    return subscribers - (own ? 1 : 0);
  }

  std::string owner_;
};

/// One caller's wait for the lock.
class Contender {
 public:
  Contender(Flow& flow, Instant deadline, std::optional<Lease> lease)
      : lines_(lines_of(flow.scope())),
        waiter_(std::make_shared<LocalLines::Waiter>(flow, lease)),
        loop_(flow, deadline, channel_of) {}
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  ~Contender() { lines_.leave(*waiter_); }

  Task<Grant> win() {
    co_await loop_.run(*this);
    co_return std::move(grant_);
  }

  Task<Attempt> operator()() {
    LocalLines::Turn turn = lines_.turn(waiter_, loop_.expired());
    if (const auto* sleep = std::get_if<Attempt>(&turn)) co_return *sleep;
    Flow& flow = *waiter_->flow;
    if (auto* passed = std::get_if<Grant>(&turn)) {
      grant_ = std::move(*passed);
    } else {
      const auto hold = std::make_shared<LockHold>(flow.scope(), waiter_->lease);
      const std::optional<Duration> rest = co_await hold->take(flow);
      if (rest) co_return lines_.refused(*waiter_, *rest);
      grant_ = Grant(hold);
      lines_.granted(hold);
    }
    co_await await_replication(flow, grant_);
    co_return grant_ ? Attempt::done() : Attempt::refused(Duration());
  }

 private:
  LocalLines& lines_;
  std::shared_ptr<LocalLines::Waiter> waiter_;
  WaitLoop loop_;
  Grant grant_;
};

Task<bool> force_open(Flow& flow) {
  const Scope& scope = flow.scope();
  // Our own holder is told first, so that it does not believe itself safe beside the next one.
  if (const auto holder = lines_of(scope).holder(scope.target->key)) holder->lose();
  const PendingCall pending = CallBuilder(scope, force).arg(channel_of(*scope.target).name).build();
  co_return (co_await flow.send(pending)).integer() != 0;
}

}  // namespace

constexpr Kind kind{"RLock"};

constexpr LockProtocol protocol{
    .acquire = acquire_by<Contender>,
    .force_unlock = [](const Scope& scope) { return make_flow<bool>(scope, {}, force_open); },
    .is_locked = is_locked,
};

}  // namespace redgrid::detail::lock
