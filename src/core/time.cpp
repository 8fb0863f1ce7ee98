#include "core/time.hpp"

#include <algorithm>
#include <ctime>
#include <random>

namespace redgrid::detail {

Instant rough_deadline_after(Nanoseconds wait) noexcept {
  if (wait < 1s) return Clock::now() + wait;
  constexpr auto longest_tick = 10ms;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return Instant(std::chrono::seconds(now.tv_sec) + Nanoseconds(now.tv_nsec)) + longest_tick + wait;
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
