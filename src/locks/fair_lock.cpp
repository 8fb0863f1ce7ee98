#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <redgrid/locks/fair_lock.hpp>

#include "coordination/requested_hold.hpp"
#include "coordination/thread_holds.hpp"
#include "coordination/wait_loop.hpp"
#include "locks/fair_force.lua.hpp"
#include "locks/fair_quit.lua.hpp"
#include "locks/fair_take.lua.hpp"
#include "locks/lock_names.hpp"
#include "locks/lock_parts.hpp"

namespace redgrid::detail::fair_lock {
namespace {

std::vector<std::string> queue_keys(const Target& target) {
  return {target.prefixed("redisson_lock_queue"), target.prefixed("redisson_lock_timeout"),
          target.prefixed("redgrid_lock_pulse")};
}

void add_queue_keys(const Target& target, CallBuilder& call) {
  for (const std::string& key : queue_keys(target)) call.key(key);
}

constexpr Command on_queue(const Lua& script, Effect effect) {
  return {.script = &script, .effect = effect, .takes_publish_verb = true, .frame = add_queue_keys};
}

constexpr Command take_turn = on_queue(lua::fair_take, Effect::idempotent);
constexpr Command quit = on_queue(lua::fair_quit, Effect::idempotent);
constexpr Command force = on_queue(lua::fair_force, Effect::write);

/// A waiter's channel is this and its owner id.
std::string channel_stem(const Scope& scope) { return lock::channel_of(*scope.target).name + ':'; }

/// How long a waiter keeps its place without asking again.
Milliseconds patience_of(const Config& config) {
  return std::max<Milliseconds>(config.lock_watchdog_timeout.milliseconds() / 6, 1s);
}

// The owner id of this thread's last hold, if no command that names it can still arrive. Using it
// again finds its channel still subscribed.
// An array, because a static object may take a lock after thread-locals are destroyed.
thread_local std::array<char, 64> spent_owner{};
// Whether this thread's last first attempt was refused, as its next one then probably is.
thread_local bool had_to_queue = false;

std::string next_owner(Engine& engine) {
  if (!std::string_view(spent_owner.data()).starts_with(engine.id)) return engine.unique_id();
  return std::exchange(spent_owner, {}).data();
}

std::int64_t next_ticket() {
  static std::atomic<std::int64_t> last{0};
  return ++last;
}

/// A place in the queue and then the hold.
class FairHold final : public RequestedHold {
 public:
  FairHold(const Scope& scope, std::optional<Lease> fixed)
      : RequestedHold(scope, fixed), owner_(next_owner(engine_of(scope))) {}

  /// Asks once, and if refused keeps a place for `patience`. Returns nothing if the lock is
  /// granted, and else the rest of its holder's lease.
  Task<std::optional<Duration>> take(Flow& flow, Milliseconds patience, bool behind_others) {
    CallBuilder request_for = call(take_turn, true);
    request_for.arg(lease().count()).arg(patience.count());
    ticket_ = {.asked = Clock::now(), .patience = patience};
    // A hand-over's lease is the patience. The watchdog can make that longer, but not shorter.
    if (renewed() && patience <= lease()) {
      ticket_.number = next_ticket();
      request_for.arg(ticket_.number);
    }
    const PendingCall pending = request_for.build();
    // Looking out for a refusal on the direct line would keep the core from the next holder.
    if (behind_others && flow.undisturbed()) {
      pending.start();
      pending.wait();
    }
    co_await request(flow, pending);
    const std::int64_t answer = pending.value().integer();
    known_to_server_ = answer == 0 || patience > 0ms;
    if (answer == 0) co_return std::nullopt;
    co_return answer < 0 ? Duration::forever() : Milliseconds(answer + 1);
  }

  /// Begins the hold that the last `take` was granted.
  void begin_granted() { conclude(true, ticket_.asked); }

  /// Begins the hold if the number `heard` shows that a release has handed the lock over, under the
  /// last `take`'s patience as its lease, and a good part of that is left.
  [[nodiscard]] bool accept_hand_over(std::uint64_t heard) {
    return heard != 0 && std::cmp_equal(heard, ticket_.number) &&
           Clock::now() < ticket_.asked + ticket_.patience / 2 &&
           begin_briefly(ticket_.asked, ticket_.patience);
  }

  [[nodiscard]] Channel channel() const {
    return {Channel::Type::automatic, channel_stem(scope()) + owner_};
  }

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override {
    return CallBuilder(scope(), lock::renew).arg(owner_).arg(length.count()).build();
  }

  /// Also gives up a place in the queue.
  void clean_up() noexcept override {
    if (known_to_server_ || copy_at_large()) let_go_later(freeing(copy_at_large()));
  }

 private:
  [[nodiscard]] PendingCall freeing(bool for_good) const override {
    return call(quit, for_good).build();
  }

  // It keeps its place, and asks again under the same id.
  void on_unmet() noexcept override {}

  Task<bool> give_back(Flow& flow) override {
    const PendingCall pending = freeing(copy_at_large());
    co_await let_go(flow, pending);
    if (!copy_at_large() && !pending.call().resent() && !ever_checked()) {
      known_to_server_ = false;
      spent_owner = {};
      owner_.copy(spent_owner.data(), spent_owner.size() - 1);
    }
    // A resend finds the lock gone if the first copy freed it.
    co_return pending.value().integer() == 1 || pending.call().resent();
  }

  [[nodiscard]] CallBuilder call(const Command& command, bool with_tombstone) const {
    CallBuilder built(scope(), command);
    if (with_tombstone) built.key(lock::tombstone_of(*scope().target, owner_));
    built.arg(channel_stem(scope())).arg(owner_);
    return built;
  }

  std::string owner_;
  /// The last request. Its number tells a hand-over from that of an earlier one, long since over.
  struct Ticket {
    std::int64_t number = 0;
    Instant asked{};
    Milliseconds patience{};
  } ticket_;
  /// Whether the last answer left the owner in the queue or holding the lock.
  bool known_to_server_ = false;
};

/// One caller's wait for the lock. Its attempts are also its pulse.
class Waiter {
 public:
  Waiter(Flow& flow, Instant deadline, std::optional<Lease> lease)
      : flow_(flow), lease_(lease), loop_(flow, deadline) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() {
    if (place_) place_->clean_up();
  }

  Task<Grant> win() {
    co_await loop_.run(*this);
    co_return std::move(grant_);
  }

  Task<Attempt> operator()() {
    if (!place_ || !place_->accept_hand_over(loop_.number_heard())) {
      const std::optional<Duration> pause = co_await ask();
      if (pause) co_return Attempt::refused(*pause);
    }
    grant_ = Grant(std::move(place_));
    co_await await_replication(flow_, grant_);
    co_return grant_ ? Attempt::done() : Attempt::refused(Duration());
  }

 private:
  // Returns nothing if the hold has begun, and else when to ask again.
  Task<std::optional<Duration>> ask() {
    const bool first = !place_;
    bool listening = false;
    if (first) {
      place_ = std::make_shared<FairHold>(flow_.scope(), lease_);
      listening = co_await listen_if_subscribed();
    }
    const Milliseconds patience = loop_.expired() ? 0ms : patience_of(flow_.engine().config);
    const bool behind_others = listening && had_to_queue;
    const std::optional<Duration> rest = co_await place_->take(flow_, patience, behind_others);
    if (first) had_to_queue = rest.has_value();
    if (rest) {
      if (patience > 0ms) loop_.listen_on(place_->channel());
      co_return std::min<Duration>(*rest, patience / 4);
    }
    try {
      place_->begin_granted();
    } catch (const Error&) {
      place_.reset();  // its id is buried, so the next attempt needs another
      throw;
    }
    co_return std::nullopt;
  }

  // Listening from before the first attempt spares the second look that a new listener needs.
  Task<bool> listen_if_subscribed() {
    Channel channel = place_->channel();
    if (!flow_.engine().service<Subscriber>().subscribed(channel)) co_return false;
    loop_.listen_on(std::move(channel));
    co_await flow_.sleep_until(Instant());  // takes the wake-up that joining has caused
    flow_.throw_if_interrupted();
    co_return true;
  }

  Flow& flow_;
  std::optional<Lease> lease_;
  WaitLoop loop_;
  std::shared_ptr<FairHold> place_;
  Grant grant_;
};

Task<bool> force_open(Flow& flow) {
  const Scope& scope = flow.scope();
  // Or the calling thread could enter again what it no longer has.
  if (const ThreadHold* own = find_thread_hold(*scope.target)) own->hold->lose();
  const PendingCall pending = CallBuilder(scope, force).arg(channel_stem(scope)).build();
  co_return (co_await flow.send(pending)).integer() != 0;
}

}  // namespace

constexpr Kind kind{"RFairLock", queue_keys};

constexpr LockProtocol protocol{
    .acquire = lock::acquire_by<Waiter>,
    .force_unlock = [](const Scope& scope) { return make_flow<bool>(scope, {}, force_open); },
    .is_locked = lock::is_locked,
};

}  // namespace redgrid::detail::fair_lock
