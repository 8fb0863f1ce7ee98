#include <utility>

#include <redgrid/locks/fenced_lock.hpp>

#include "coordination/thread_holds.hpp"
#include "locks/lock_names.hpp"

namespace redgrid {

FencedGuard::FencedGuard(detail::Grant granted)
    : LockGuard(std::move(granted)), token_(grant().hold()->token()) {}

namespace detail::fenced_lock {
namespace {

constexpr Command get{.name = "GET", .effect = Effect::master_read, .own_keys = true};

}  // namespace

// The counter is not among the side keys: deleting or expiring it would make tokens start again.
constexpr Kind kind{"RFencedLock"};

PendingCall last_token(const Scope& scope) {
  return CallBuilder(scope, get).key(lock::counter_of(*scope.target)).build();
}

std::optional<std::int64_t> thread_token(const Scope& scope) noexcept {
  const ThreadHold* own = find_thread_hold(*scope.target);
  return own != nullptr ? std::optional(own->hold->token()) : std::nullopt;
}

}  // namespace detail::fenced_lock
}  // namespace redgrid
