#pragma once

#include <optional>
#include <string>

#include "chaos/client/worker.hpp"

namespace redgrid::chaos {

/// Asks for a lock in one of the ways that there are.
template <class Lock>
auto take(Worker& worker, const Lock& lock) -> decltype(lock.try_acquire()) {
  const auto wait = worker.dice.millis(0, 1000);
  switch (worker.dice.between(1, 5)) {
    case 1:
      return lock.acquire();
    case 2:
      return lock.try_acquire(wait, Lease{worker.dice.millis(300, 1500)});
    case 3:
      return lock.async().try_acquire(wait).get();
    case 4:
      lock.async().acquire().cancel();
      return lock.try_acquire();
    default:
      return lock.try_acquire(wait);
  }
}

/// The claim to have a lock alone.
inline Event sole_hold(const std::string& lock) {
  return {.kind = Kind::hold, .object = lock, .value = 1, .limit = 1};
}

/// Takes a lock with a guard, keeps it, and lets it go.
bool take_and_keep(Worker& worker, const auto& lock, const Event& claim) {
  auto guard = take(worker, lock);
  if (!guard) return false;
  const bool kept = worker.keep(claim, [&] { return guard->held(); });
  if (worker.dice.one_in(2)) guard->unlock();
  return kept;
}

}  // namespace redgrid::chaos
