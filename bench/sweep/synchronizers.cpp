// Locks and their kin. No call has to wait for another: the rows of rows.txt measure contention.

#include <chrono>

#include <redgrid/locks/count_down_latch.hpp>
#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>
#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/rate_limiter.hpp>
#include <redgrid/locks/read_write_lock.hpp>
#include <redgrid/locks/semaphore.hpp>

#include "sweep/subject.hpp"

namespace bench::sweep {
namespace {

using enum View;
using std::string;

constexpr std::int64_t plenty = 1'000'000'000;

// The guard is then dropped, which queues its release: so the plain commands share one trip.
constexpr auto held = [](const auto& guard, const Item&) { return guard.held(); };

template <class Lock>
Subject locking(const Objects<Lock>& locks) {
  const auto turn = [](const Lock& lock, Item&) {
    lock.lock();
    return lock.unlock();
  };
  return {.operations = {{"lock+unlock",
                          {locks.template call<blocking>(turn, yes)},
                          "SET $p $v NX PX 30000 | EVALSHA $unlock 1 $p $v",
                          Pick::own_object},
                         {"acquire",
                          {locks.template call<async>(METHOD(acquire()), held)},
                          "SET $p $v NX PX 30000 ; EVALSHA $unlock 1 $p $v",
                          Pick::own_object}}};
}

template <class Lock>
Subject lock(const Stage& stage) {
  return locking(Objects<Lock>(stage, one_for_each_call(stage.shape)));
}

Subject read_lock(const Stage& stage) {
  return locking(Objects<redgrid::RLockSide>(one_for_each_call(stage.shape), [&](auto name) {
    return redgrid::RReadWriteLock(stage.client, name).read_lock();
  }));
}

Subject multi_lock(const Stage& stage) {
  Subject subject =
      locking(Objects<redgrid::RMultiLock>(one_for_each_call(stage.shape), [&](auto name) {
        return redgrid::RMultiLock{redgrid::RLock(stage.client, name),
                                   redgrid::RLock(stage.client, name + ":second")};
      }));
  subject.operations[0].plain =
      "SET $p $v NX PX 30000 ; SET $q $v NX PX 30000 | "
      "EVALSHA $unlock 1 $p $v ; EVALSHA $unlock 1 $q $v";
  subject.operations[1].plain =
      "SET $p $v NX PX 30000 ; SET $q $v NX PX 30000 ; "
      "EVALSHA $unlock 1 $p $v ; EVALSHA $unlock 1 $q $v";
  return subject;
}

Subject semaphore(const Stage& stage) {
  const Objects<redgrid::RSemaphore> semaphores(stage);
  const redgrid::RSemaphore first(stage.client, object_name(0));
  return {.prepare = {.calls = {semaphores.call<async>(METHOD(try_set_permits(plenty)), yes)}},
          .operations = {{"acquire+release",
                          {semaphores.call<async>(METHOD(try_acquire()), yes),
                           semaphores.call(METHOD(release()))},
                          "DECR $p | INCR $p"}},
          .intact = [first] { return first.available_permits() == plenty; }};
}

Subject permits(const Stage& stage) {
  const Objects<redgrid::RPermitExpirableSemaphore> semaphores(stage);
  return {.prepare = {.calls = {semaphores.call<async>(METHOD(try_set_permits(plenty)), yes)}},
          .operations = {{"acquire",
                          {semaphores.call<async>(METHOD(acquire()), held)},
                          "DECR $p ; ZADD $q 1 $v ; ZREM $q $v ; INCR $p",
                          Pick::absent}}};
}

Subject limiter(const Stage& stage) {
  const Objects<redgrid::RRateLimiter> limiters(stage);
  const Call init = limiters.call<async>(
      METHOD(try_set_rate(redgrid::RateType::overall, plenty, std::chrono::seconds(1))), yes);
  return {.prepare = {.calls = {init}},
          .operations = {{"try_acquire",
                          {limiters.call(METHOD(try_acquire()), yes)},
                          "ZREMRANGEBYSCORE $q 0 0 ; ZADD $q 1 $v ; DECR $p"}}};
}

Subject latch(const Stage& stage) {
  const Objects<redgrid::RCountDownLatch> latches(stage);
  const redgrid::RCountDownLatch first(stage.client, object_name(0));
  return {.prepare = {.calls = {latches.call<async>(METHOD(try_set_count(plenty)), yes)}},
          .operations = {{"count_down", {latches.call(METHOD(count_down()))}, "DECR $p"}},
          .intact = [first, alone = stage.shape.objects == 1] {
            return !alone || first.get_count() < plenty;
          }};
}

}  // namespace

std::vector<Kind> synchronizer_kinds() {
  return {{"lock", Holds::nothing, lock<redgrid::RLock>},
          {"fair", Holds::nothing, lock<redgrid::RFairLock>},
          {"fenced", Holds::nothing, lock<redgrid::RFencedLock>},
          {"writelock", Holds::nothing, lock<redgrid::RReadWriteLock>},
          {"readlock", Holds::nothing, read_lock},
          {"multilock", Holds::nothing, multi_lock},
          {"semaphore", Holds::nothing, semaphore},
          {"permits", Holds::nothing, permits},
          {"limiter", Holds::nothing, limiter},
          {"latch", Holds::nothing, latch}};
}

}  // namespace bench::sweep
