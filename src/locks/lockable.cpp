#include <utility>

#include <redgrid/locks/lockable.hpp>

#include "coordination/thread_holds.hpp"

namespace redgrid::detail::lockable {
namespace {

ThreadHold* live_thread_hold(const Scope& scope) {
  ThreadHold* own = find_thread_hold(*scope.target);
  return own != nullptr && own->hold->held() ? own : nullptr;
}

}  // namespace

Pending<Grant> acquire(const Scope& scope, const LockProtocol& protocol, LockTerms terms,
                       bool blocking) {
  check_lease(scope, terms.lease);
  if (blocking && terms.wait == Duration::forever() && live_thread_hold(scope) != nullptr) {
    throw scope.error(Errc::would_deadlock,
                      "this thread holds the lock, and a guard is not reentrant; use lock()");
  }
  if (blocking) terms.asker = LockTerms::Asker::guard;
  return protocol.acquire(scope, std::move(terms));
}

bool enter(const Scope& scope, const LockProtocol& protocol, LockTerms terms) {
  check_lease(scope, terms.lease);
  const view::Blocking blocking;
  if (ThreadHold* own = live_thread_hold(scope)) {
    if (own->hold->renewed() ||
        blocking.deliver(own->hold->extend(terms.lease, terms.stop), decode::itself)) {
      ++own->count;
      return true;
    }
  }
  terms.asker = LockTerms::Asker::thread;
  Grant grant = blocking.deliver(protocol.acquire(scope, std::move(terms)), decode::itself);
  if (!grant) return false;
  add_thread_hold(grant.detach());
  return true;
}

bool leave(const Scope& scope) noexcept {
  Engine& engine = engine_of(scope);
  if (engine.forked()) return false;
  ThreadHold* own = find_thread_hold(*scope.target);
  if (own == nullptr) {
    engine.log(LogLevel::warning,
               scope.target->describe() + ": unlock() by a thread that does not hold the lock");
    return false;
  }
  const std::shared_ptr<Hold> hold = own->hold;
  if (--own->count > 0) return hold->held();
  remove_thread_hold(*scope.target);
  return release_now(*hold);
}

std::size_t get_hold_count(const Scope& scope) noexcept {
  const ThreadHold* own = live_thread_hold(scope);
  return own != nullptr ? own->count : 0;
}

std::stop_token stop_token(const Scope& scope) {
  const ThreadHold* own = find_thread_hold(*scope.target);
  return own != nullptr ? own->hold->stop_token() : fired_token();
}

}  // namespace redgrid::detail::lockable
