#pragma once

#include <thread>
#include <utility>
#include <vector>

#include <redgrid/future.hpp>

#include "support/failures.hpp"

namespace redgrid::test {

/// A test of something that several can hold at once.
class ShareTest : public ObjectTest {
 protected:
  /// A client whose waiters never look again by themselves, so that a lost wake-up shows.
  [[nodiscard]] Client patient() const {
    Config own = config;
    own.recheck_interval = 1h;
    own.lock_watchdog_timeout = 1h;
    return Client(own);
  }

  [[nodiscard]] Client with_short_lease() const {
    Config own = config;
    own.lock_watchdog_timeout = 1500ms;
    return Client(own);
  }

  template <class T>
  static bool waits(const Future<T>& call) {
    return !eventually([&] { return call.ready(); }, 30ms);
  }

  /// The result of a call that should end soon. Throws if it does not.
  template <class T>
  static T woken(Future<T>& call) {
    if (!eventually([&] { return call.ready(); }, 20s)) call.cancel();
    return call.get();
  }

  /// Waits for the rest of a lease to grow.
  static bool rises(auto lease_left) {
    return eventually([&, last = lease_left()]() mutable {
      const auto before = std::exchange(last, lease_left());
      return last > before;
    });
  }

  static void on_threads(int count, auto body) {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int thread = 0; thread < count; ++thread) threads.emplace_back(body, thread);
  }
};

}  // namespace redgrid::test
