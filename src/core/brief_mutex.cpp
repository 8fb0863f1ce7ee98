#include <chrono>
#include <thread>

#include <redgrid/detail/brief_mutex.hpp>

namespace redgrid::detail {

// A holder on another core is nearly done. One that was preempted needs this core, and gets it
// from a yield unless its priority is lower.
void BriefMutex::contend() noexcept {
  constexpr unsigned spins = 200;
  constexpr unsigned yields = 20;
  for (unsigned tries = 0; locked_.load(std::memory_order_relaxed) || !try_lock(); ++tries) {
    if (tries >= spins + yields) {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    } else if (tries >= spins) {
      std::this_thread::yield();
    }
  }
}

}  // namespace redgrid::detail
