#pragma once

#include <optional>
#include <utility>

#include <redgrid/locks/lockable.hpp>

#include "coordination/hold.hpp"
#include "locks/renew.lua.hpp"

/// What the protocols of several kinds of lock have in common.
namespace redgrid::detail::lock {

/// The command of a script that renews any number of holds.
constexpr Command renewal_by(const Lua& script, bool own_keys = false) {
  return {.script = &script,
          .effect = Effect::idempotent,
          .merge = Merge::any_keys,
          .split = Split::element,
          .route = Route::renewal,
          .own_keys = own_keys};
}

/// Takes an owner and a lease.
inline constexpr Command renew = renewal_by(lua::renew);
inline constexpr Command exists{.name = "EXISTS", .effect = Effect::master_read};

inline PendingCall is_locked(const Scope& scope) { return CallBuilder(scope, exists).build(); }

/// Acquires by the `win()` of a `Contender`, which is made of a flow, a deadline and a lease.
template <class Contender>
Pending<Grant> acquire_by(const Scope& scope, LockTerms terms) {
  // The flow keeps this lambda for as long as its coroutine runs.
  return make_flow<Grant>(
      scope, std::move(terms.stop),
      [deadline = deadline_after(terms.wait), lease = terms.lease](Flow& flow) -> Task<Grant> {
        Contender contender(flow, deadline, lease);
        co_return co_await contender.win();
      });
}

}  // namespace redgrid::detail::lock
