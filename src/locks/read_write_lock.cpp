#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/locks/read_write_lock.hpp>

#include "coordination/thread_holds.hpp"
#include "locks/lock_parts.hpp"
#include "locks/read_write_sides.hpp"
#include "locks/rwlock_force.lua.hpp"
#include "locks/rwlock_is_locked.lua.hpp"
#include "locks/rwlock_renew_read.lua.hpp"
#include "locks/rwlock_steps.lua.hpp"
#include "locks/share.hpp"

namespace redgrid::detail::rwlock {

constexpr Kind read_kind{"RReadWriteLock (read side)"};
constexpr Kind write_kind{"RReadWriteLock"};

namespace {

// How long a waiting writer keeps new readers out if it dies.
constexpr Milliseconds claim_lifetime = 3s;

Channel channel_of(const Target& target) {
  return {Channel::Type::automatic, target.prefixed("redisson_rwlock")};
}

void frame_step(const Target& target, CallBuilder& call) {
  call.key(target.prefixed("redgrid_rwlock_claim"))
      .key(tombstones_of(target))
      .shared(channel_of(target).name)
      .shared(target.suffixed(""))
      .shared(claim_lifetime.count());
}

constexpr Command steps{.script = &lua::rwlock_steps,
                        .effect = Effect::idempotent,
                        .merge = Merge::same_keys,
                        .split = Split::element,
                        .takes_publish_verb = true,
                        .frame = frame_step};
constexpr Command renew_read = lock::renewal_by(lua::rwlock_renew_read);
constexpr Command force{.script = &lua::rwlock_force, .takes_publish_verb = true};
constexpr Command look{.script = &lua::rwlock_is_locked, .effect = Effect::master_read};

bool writes(const Scope& scope) { return scope.target->kind == &write_kind; }

PendingCall step(const Scope& scope, std::string_view name, std::string_view id,
                 Milliseconds lease = {}, std::string_view other = {}) {
  return CallBuilder(scope, steps).arg(name).arg(id).arg(lease.count()).arg(other).build();
}

/// A hold of the side that its scope stands for.
class SideHold final : public Share {
 public:
  SideHold(const Scope& scope, std::optional<Lease> fixed)
      : Share(scope, fixed), owner_(engine_of(scope).unique_id()) {
    if (writes(scope)) owner_ += ":write";
  }

  [[nodiscard]] const std::string& owner() const noexcept { return owner_; }

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override {
    CallBuilder call(scope(), writes(scope()) ? lock::renew : renew_read);
    if (!writes(scope())) call.key(scope().target->suffixed(owner_ + ":rwlock_timeout:1"));
    return call.arg(owner_).arg(length.count()).build();
  }

 private:
  [[nodiscard]] PendingCall freeing(bool for_good) const override {
    return step(scope(), for_good ? "bury" : "free", owner_);
  }

  // A reader cannot tell whether it is the last.
  [[nodiscard]] std::int64_t extent() const noexcept override {
    return writes(scope()) ? Entrant::everything : 0;
  }

  std::string owner_;
};

class Reader final : public Applicant {
 public:
  /// `writer` is the owner of the caller's write hold, if it has one.
  Reader(Flow& flow, Instant deadline, std::optional<Lease> lease, std::string_view writer = {})
      : Applicant(flow, deadline, channel_of, 1), lease_(lease), writer_(writer) {}

 private:
  [[nodiscard]] Application draft() const override {
    const auto hold = std::make_shared<SideHold>(flow().scope(), lease_);
    return {hold, step(hold->scope(), "read", hold->owner(), hold->lease(), writer_)};
  }

  std::optional<Lease> lease_;
  std::string_view writer_;
};

class Writer final : public Applicant {
 public:
  Writer(Flow& flow, Instant deadline, std::optional<Lease> lease)
      : Applicant(flow, deadline, channel_of, everything), lease_(lease) {}
  ~Writer() override {
    if (claimant_.empty()) return;
    PendingCall withdrawal = step(flow().scope(), "withdraw", claimant_);
    withdrawal.operation().hush();  // the claim runs out anyway
    send_chore(std::move(withdrawal), claim_lifetime);
  }

 private:
  [[nodiscard]] Application draft() const override {
    const auto hold = std::make_shared<SideHold>(flow().scope(), lease_);
    return {hold, step(hold->scope(), "write", hold->owner(), hold->lease(), claimant_)};
  }

  // Only the first in line makes a claim, which would otherwise shut out the readers before it.
  Task<Admission> ask(bool leads) override {
    if (leads && claimant_.empty()) claimant_ = flow().engine().unique_id();
    Admission admission = co_await Applicant::ask(leads);
    if (admission.granted) claimant_.clear();
    admission.pause = std::min<Duration>(admission.pause, claim_lifetime / 3);
    co_return admission;
  }

  std::optional<Lease> lease_;
  std::string claimant_;
};

Task<Grant> read(Flow& flow, Instant deadline, std::optional<Lease> lease, std::string writer) {
  if (!writer.empty()) {
    // Those in line are waiting for this very caller, so it asks out of turn.
    Reader downgrading(flow, Clock::now(), lease, writer);
    Grant grant = co_await downgrading.win();
    if (grant) co_return grant;
  }
  Reader reader(flow, deadline, lease);
  co_return co_await reader.win();
}

Task<Grant> refuse(Flow& /*flow*/) { co_return Grant(); }

/// The calling thread's hold of the side that `scope` does not stand for.
const SideHold* opposite_hold(const Scope& scope) {
  Target opposite = *scope.target;
  opposite.kind = writes(scope) ? &read_kind : &write_kind;
  const ThreadHold* own = find_thread_hold(opposite);
  return own != nullptr && own->hold->held() ? static_cast<SideHold*>(own->hold.get()) : nullptr;
}

Pending<Grant> acquire(const Scope& scope, LockTerms terms) {
  const SideHold* own = terms.asker == LockTerms::Asker::future ? nullptr : opposite_hold(scope);
  if (own != nullptr && (writes(scope) || terms.asker != LockTerms::Asker::thread)) {
    if (terms.wait != Duration::forever()) return make_flow<Grant>(scope, {}, refuse);
    throw scope.error(Errc::would_deadlock,
                      writes(scope)
                          ? "this thread holds the read lock, which cannot be upgraded; unlock it"
                          : "this thread holds the write lock, which keeps guards out; use lock()");
  }
  if (writes(scope)) return lock::acquire_by<Writer>(scope, std::move(terms));
  return make_flow<Grant>(scope, std::move(terms.stop),
                          [deadline = deadline_after(terms.wait), lease = terms.lease,
                           writer = own != nullptr ? own->owner() : std::string()](Flow& flow) {
                            return read(flow, deadline, lease, writer);
                          });
}

template <bool BothSides>
std::string_view side_of(const Scope& scope) {
  if constexpr (BothSides) return "any";
  return writes(scope) ? "write" : "read";
}

template <bool BothSides>
Task<bool> force_open(Flow& flow) {
  // Or the calling thread could enter again what it no longer has.
  std::vector<std::shared_ptr<Hold>> own_holds;
  for (const Kind* kind : {&read_kind, &write_kind}) {
    Target side = flow.target();
    side.kind = kind;
    if (const ThreadHold* own = find_thread_hold(side)) own_holds.push_back(own->hold);
  }
  const PendingCall pending = CallBuilder(flow.scope(), force)
                                  .arg(channel_of(flow.target()).name)
                                  .arg(side_of<BothSides>(flow.scope()))
                                  .build();
  const Reply& opened = co_await flow.send(pending);
  if (opened.integer() == 0) co_return false;
  for (const auto& hold : own_holds) hold->lose();
  co_return true;
}

template <bool BothSides>
constexpr LockProtocol protocol_for{
    .acquire = acquire,
    .force_unlock =
        [](const Scope& scope) { return make_flow<bool>(scope, {}, force_open<BothSides>); },
    .is_locked =
        [](const Scope& scope) {
          return CallBuilder(scope, look).arg(side_of<BothSides>(scope)).build();
        },
};

}  // namespace

constexpr LockProtocol side_protocol = protocol_for<false>;
constexpr LockProtocol whole_protocol = protocol_for<true>;

bool blocks_itself(const Scope& scope) {
  const Kind* kind = scope.target->kind;
  return (kind == &read_kind || kind == &write_kind) && opposite_hold(scope) != nullptr;
}

Scope read_side(const Scope& scope) {
  return {make_scope(engine_of(scope), read_kind, scope.target->key).target, scope.timeout};
}

}  // namespace redgrid::detail::rwlock
