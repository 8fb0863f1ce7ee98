#include "core/time.hpp"

#include <algorithm>
#include <random>

namespace redgrid::detail {

Nanoseconds pause_after(const Backoff& backoff, unsigned failures) {
  const Nanoseconds longest = backoff.longest.nanoseconds();
  Nanoseconds pause = backoff.first.nanoseconds();
  for (unsigned i = 1; i < failures && pause < longest; ++i) pause *= 2;
  pause = std::min(pause, longest);

  thread_local std::minstd_rand random{std::random_device()()};
  return Nanoseconds(std::uniform_int_distribution(pause.count() / 2, pause.count())(random));
}

}  // namespace redgrid::detail
