#include "core/look_out.hpp"

#include <algorithm>
#include <thread>

namespace redgrid::detail {

bool step_aside(Instant now) noexcept {
  thread_local Instant crowded_until{};
  if (now < crowded_until) return false;
  std::this_thread::yield();
  if (const auto away = Clock::now() - now; away > 1ms)
    crowded_until = now + 50 * std::min<Nanoseconds>(away, 20ms);
  return true;
}

bool keep_looking(Instant limit) noexcept {
  const Instant now = Clock::now();
  return now < limit && step_aside(now);
}

}  // namespace redgrid::detail
