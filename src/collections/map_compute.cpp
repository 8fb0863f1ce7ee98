#include "collections/map_compute.hpp"

#include <utility>

#include <redgrid/collections/at_key.hpp>
#include <redgrid/collections/local_cache_core.hpp>
#include <redgrid/collections/map_core.hpp>
#include <redgrid/locks/lock.hpp>

#include "collections/map_change.lua.hpp"
#include "coordination/hold.hpp"
#include "locks/entry_lock.hpp"

namespace redgrid::detail::map {
namespace {

PendingCall read_call(const Scope& scope, const std::string& key) {
  return CallBuilder(scope, get).arg(key).build();
}

constexpr Command swap{.script = &lua::map_change, .split = Split::element};

PendingCall swap_call(const Scope& scope, const std::string& key, const Bytes& seen,
                      const Bytes& next, const Scope* lock) {
  CallBuilder call(scope, swap);
  if (lock != nullptr) call.key(lock->target->key);
  call.shared(seen ? "equal" : "absent").shared(next ? "set" : "del").shared("flag").arg(key);
  if (seen) call.arg(*seen);
  if (next) call.arg(*next);
  PendingCall plain = call.build();
  if (scope.target->kind != &local_cache::kind) return plain;
  return local_cache::announced(*local_cache::cache_of(scope), plain);
}

// The first round takes no lock. Java's compute writes blindly under the entry's lock, so a round
// without that lock must find it free. After a conflict we take it too, and so get our turn.
Task<Reply> run_compute(Flow& flow, std::string key, std::shared_ptr<Remapping> remap,
                        const EntryCalls& calls) {
  const Scope& scope = flow.scope();
  Scope entry_lock = lock::of_entry(*scope.target, key);
  entry_lock.timeout = scope.timeout;
  Grant turn;
  for (;;) {
    const PendingCall reading = calls.read(scope, key);
    Reply& stored = co_await flow.send(reading);
    const Bytes seen = stored.is_nil() ? Bytes() : std::move(stored.text());

    co_await flow.to_user_thread();
    flow.throw_if_interrupted();
    Bytes next;
    try {
      next = at_key(key, [&] { return (*remap)(seen); });
    } catch (const Error& error) {
      throw scope.error(error.errc(), error.what());
    }
    bool done = next == seen;
    if (!done) {
      const bool locked = turn && turn.hold()->held();
      const PendingCall writing =
          calls.swap(scope, key, seen, next, locked ? nullptr : &entry_lock);
      done = (co_await flow.send(writing)).integer() == 1;
    }
    if (done) co_return next ? Reply(std::move(*next)) : Reply();

    if (!turn || !turn.hold()->held()) {
      const Pending<Grant> locking =
          lock::protocol.acquire(entry_lock, LockTerms(Duration::forever(), std::nullopt, {}));
      co_await flow.run_step(locking);
      turn = std::move(locking.value());
    }
  }
}

}  // namespace

Pending<Reply> compute(const Scope& scope, std::string key, Remapping remap) {
  return compute(scope, std::move(key), std::move(remap), {read_call, swap_call});
}

Pending<Reply> compute(const Scope& scope, std::string key, Remapping remap, EntryCalls calls) {
  return make_flow<Reply>(
      scope, {},
      [key = std::move(key), calls = std::move(calls),
       remap = hold_user_code(engine_of(scope), std::make_unique<Remapping>(std::move(remap)))](
          Flow& flow) { return run_compute(flow, key, remap, calls); });
}

}  // namespace redgrid::detail::map
