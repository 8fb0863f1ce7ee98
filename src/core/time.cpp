#include "core/time.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <random>

namespace redgrid::detail {
namespace {

Nanoseconds read_clock(clockid_t clock) noexcept {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Nanoseconds(now.tv_nsec);
}

}  // namespace

Instant rough_deadline_after(Nanoseconds wait) noexcept {
  if (wait < 1s) return Clock::now() + wait;
  constexpr auto longest_tick = 10ms;
  return Instant(read_clock(CLOCK_MONOTONIC_COARSE)) + longest_tick + wait;
}

Nanoseconds uptime() noexcept { return read_clock(CLOCK_BOOTTIME); }

// A thread that is preempted between the two readings finds too little, so the most found counts.
Nanoseconds time_suspended() noexcept {
  static std::atomic<Nanoseconds> most{Nanoseconds::min()};
  const Nanoseconds since_start = uptime();
  const Nanoseconds found = since_start - Clock::now().time_since_epoch();
  const Nanoseconds known = most.load(std::memory_order_relaxed);
  if (found > known) most.store(found, std::memory_order_relaxed);
  return std::max(found, known);
}

Nanoseconds pause_after(const Backoff& backoff, unsigned failures) {
  const Nanoseconds longest = backoff.longest.nanoseconds();
  Nanoseconds pause = backoff.first.nanoseconds();
  for (unsigned i = 1; i < failures && pause < longest; ++i) pause *= 2;
  pause = std::min(pause, longest);

  thread_local std::minstd_rand random{std::random_device()()};
  return Nanoseconds(std::uniform_int_distribution(pause.count() / 2, pause.count())(random));
}

}  // namespace redgrid::detail
