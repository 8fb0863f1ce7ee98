#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace redgrid::testing {

/// How long the fixtures wait for something that should happen, unless told otherwise.
inline constexpr std::chrono::milliseconds default_timeout = std::chrono::seconds(5);

/// Calls `predicate` until it holds, and says whether it did before the timeout.
template <class Predicate>
[[nodiscard]] bool eventually(Predicate predicate,
                              std::chrono::milliseconds timeout = default_timeout) {
  using std::chrono::microseconds;
  using std::chrono::steady_clock;
  constexpr microseconds longest_nap(10'000);
  const auto deadline = steady_clock::now() + timeout;
  for (microseconds nap(100);; nap = std::min(nap * 3 / 2, longest_nap)) {
    // The clock is read first, so that a stalled thread still gets a look after the deadline.
    const bool last_try = steady_clock::now() >= deadline;
    if (predicate()) return true;
    if (last_try) return false;
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace redgrid::testing
