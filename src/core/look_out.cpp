#include "core/look_out.hpp"

#include <algorithm>
#include <thread>

namespace redgrid::detail {

bool keep_looking(Instant limit) noexcept {
  thread_local Instant crowded_until{};
  const Instant now = Clock::now();
  if (now >= limit || now < crowded_until) return false;
  std::this_thread::yield();
  if (const auto away = Clock::now() - now; away > 1ms)
    crowded_until = now + 50 * std::min<Nanoseconds>(away, 20ms);
  return true;
}

}  // namespace redgrid::detail
