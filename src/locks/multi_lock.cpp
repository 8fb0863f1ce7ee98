#include <algorithm>
#include <utility>

#include <redgrid/locks/multi_lock.hpp>

#include "coordination/thread_holds.hpp"
#include "coordination/wait_loop.hpp"
#include "locks/group_hold.hpp"
#include "locks/lock_parts.hpp"
#include "locks/read_write_sides.hpp"

namespace redgrid::detail::lock_group {
namespace {

// How long a multi-lock waits for one member while it holds others.
constexpr Backoff holding_patience{500ms, 8s};
// Once a quorum has answered without agreeing, the rest get as long again and this much more.
constexpr auto stragglers_grace = 50ms;

void refuse_waiting_for_own_thread(const Scope& scope) {
  const Group& group = Group::of(scope);
  std::size_t within_reach = group.members.size();
  for (const Group::Member& member : group.members) {
    const ThreadHold* own = find_thread_hold(*member.scope.target);
    const bool blocked =
        (own != nullptr && own->hold->held()) || rwlock::blocks_itself(member.scope);
    if (blocked && --within_reach < group.quorum) {
      throw scope.error(
          Errc::would_deadlock,
          "this thread holds " + member.scope.target->describe() + "; unlock it first");
    }
  }
}

/// One caller's wait for a group. It first asks all members at once, so that those of one server
/// share a round trip. A red lock repeats that after random pauses; a multi-lock queues for them.
class Gatherer {
 public:
  Gatherer(Flow& flow, Instant deadline, std::optional<Lease> lease)
      : flow_(flow), group_(Group::of(flow.scope())), lease_(lease), loop_(flow, deadline) {}
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;
  ~Gatherer() { drop_hold(); }

  Task<Grant> win() {
    if (loop_.deadline() == never && flow_.undisturbed())
      refuse_waiting_for_own_thread(flow_.scope());
    const bool won = co_await loop_.run(*this);
    co_return won ? Grant(std::move(hold_)) : Grant();
  }

  Task<Attempt> operator()() {
    hold_ = std::make_shared<GroupHold>(flow_.scope(), lease_);
    try {
      if (obstacle_ && !loop_.expired()) {
        co_await ask_in_turn(*obstacle_);
      } else {
        co_await ask_at_once();
      }
    } catch (const Error&) {
      drop_hold();
      throw;
    }
    if (hold_->seal()) co_return Attempt::done();

    const GroupHold::Tally tally = hold_->tally();
    co_await hold_->abandon(flow_);
    if (tally.failed > group_.members.size() - group_.quorum) throw as_error(tally.error);
    ++setbacks_;
    if (group_.quorum == group_.members.size()) obstacle_ = tally.first_refused;
    if (obstacle_) co_return Attempt::refused(Duration());
    co_return Attempt::refused(pause_after(flow_.engine().config.retry_delay, setbacks_));
  }

 private:
  Task<> ask_at_once() {
    const Instant began = Clock::now();
    start_together(flow_, group_.quorum == group_.members.size(), [this] { start_tries(); });
    for (Instant limit = never; Clock::now() < limit;) {
      const GroupHold::Tally tally = hold_->tally();
      if (tally.granted >= group_.quorum || tally.answered == group_.members.size()) break;
      if (limit == never && tally.answered - tally.failed >= group_.quorum) {
        const Instant now = Clock::now();
        limit = now + (now - began) + stragglers_grace;
      }
      co_await flow_.sleep_until(limit);
      flow_.throw_if_interrupted();
    }
  }

  void start_tries() {
    for (std::size_t member = 0; member < group_.members.size(); ++member) {
      Pending<Grant> attempt = ask(member, Duration());
      attempt.start();
      Operation& operation = attempt.operation();
      when_done(operation, [hold = hold_, waiting = Ref<Flow>(&flow_), quorum = group_.quorum,
                            member, attempt = std::move(attempt)]() mutable {
        if (hold->record(member, std::move(attempt)) >= quorum) waiting->wake();
      });
    }
  }

  // It waits for the obstacle empty-handed, and after that only for members later in the order, so
  // multi-locks never wait for each other in a circle. Others might, so those waits are bounded.
  Task<> ask_in_turn(std::size_t obstacle) {
    bool going_well = co_await take(obstacle, Duration::forever());
    const Instant began = Clock::now();
    const Duration patience = pause_after(holding_patience, setbacks_);
    for (std::size_t member = 0; going_well && member < group_.members.size(); ++member) {
      const Duration wait = member < obstacle ? Duration() : patience;
      if (member != obstacle) going_well = co_await take(member, wait);
    }
    // A fixed lease counts from when the last member was granted.
    if (going_well && lease_ && Clock::now() - began > lease_->length / 100) {
      const Pending<bool> extension = hold_->extend(lease_, {});
      co_await flow_.run_step(extension);
    }
  }

  Task<bool> take(std::size_t member, Duration wait) {
    Pending<Grant> attempt = ask(member, std::min(wait, time_left()));
    co_await flow_.run_step(attempt);
    const bool granted(attempt.value());
    hold_->record(member, std::move(attempt));
    flow_.throw_if_interrupted();
    co_return granted;
  }

  [[nodiscard]] Pending<Grant> ask(std::size_t index, Duration wait) const {
    const Group::Member& member = group_.members[index];
    const Scope scope{member.scope.target, std::min(member.scope.timeout, flow_.scope().timeout)};
    return member.protocol->acquire(scope, {wait, lease_, {}});
  }

  [[nodiscard]] Duration time_left() const {
    return loop_.deadline() == never ? Duration::forever() : Duration::until(loop_.deadline());
  }

  void drop_hold() noexcept {
    if (hold_) hold_->clean_up();
  }

  Flow& flow_;
  const Group& group_;
  std::optional<Lease> lease_;
  WaitLoop loop_;
  std::shared_ptr<GroupHold> hold_;
  /// The member that a multi-lock was last refused.
  std::optional<std::size_t> obstacle_;
  unsigned setbacks_ = 0;
};

}  // namespace

// A group offers neither of the other two.
constexpr LockProtocol protocol{
    .acquire = lock::acquire_by<Gatherer>, .force_unlock = nullptr, .is_locked = nullptr};

}  // namespace redgrid::detail::lock_group
