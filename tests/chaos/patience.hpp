#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace redgrid::chaos {

/// Waits for `done`, and says whether it came. It counts its own naps instead of reading the
/// clock, so time in which the machine did not run us is not held against anyone.
inline bool patiently(std::chrono::milliseconds limit, const std::function<bool()>& done) {
  constexpr std::chrono::milliseconds nap(50);
  for (; limit.count() > 0; limit -= nap) {
    if (done()) return true;
    std::this_thread::sleep_for(nap);
  }
  return done();
}

}  // namespace redgrid::chaos
