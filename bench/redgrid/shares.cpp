#include <cstdint>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

constexpr std::int64_t permit_count = 8;

void rwlock(Run& run) {
  const redgrid::RReadWriteLock lock(connect(run), "rwlock");
  const redgrid::RLockSide reading = lock.read_lock();
  const redgrid::RLockSide writing = lock.write_lock();
  run.threads([&](Caller& caller) {
    for (std::size_t pass = caller.index(); caller.next(); ++pass) {
      const redgrid::RLockSide& side = pass % 10 == 0 ? writing : reading;
      side.lock();
      check(side.unlock());
    }
  });
  check(!lock.is_locked());
}

void semaphore(Run& run) {
  const redgrid::RSemaphore slots(connect(run), "semaphore");
  check(slots.try_set_permits(permit_count));
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      slots.acquire();
      slots.release();
    }
  });
  check(slots.available_permits() == permit_count);
}

void permits(Run& run) {
  const redgrid::RPermitExpirableSemaphore seats(connect(run), "permits");
  check(seats.try_set_permits(permit_count));
  run.threads([&](Caller& caller) {
    while (caller.next()) check(seats.acquire().release());
  });
  check(seats.available_permits() == permit_count);
}

const Workloads workloads{{"rwlock", rwlock}, {"semaphore", semaphore}, {"permits", permits}};

}  // namespace
}  // namespace bench
