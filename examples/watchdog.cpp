// Holds a lock for far longer than its lease, and stops work when the lock is lost. While it runs,
// try `redis-cli del report-lock`, stop the server, or start a second copy and kill -9 the first.

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <optional>

#include <redgrid/client.hpp>
#include <redgrid/locks/lock.hpp>

#include "termination.hpp"

using namespace std::chrono_literals;

int main() try {
  const example::Termination termination;
  auto config = redgrid::Config::from_env();
  config.lock_watchdog_timeout = 2s;  // the lease, renewed every third of it; the default is 30 s
  const redgrid::Client client(config);
  const redgrid::RLock lock(client, "report-lock");

  std::optional<redgrid::LockGuard> guard;
  while (!(guard = lock.try_acquire(500ms))) {
    std::cout << "waiting for the lock" << std::endl;
    if (termination.wait_for(0s)) return EXIT_SUCCESS;
  }

  // held() only reads the clock, so it answers even while Redis does not. Work that blocks for
  // long would pass guard->stop_token() along instead.
  for (int page = 1; guard->held(); ++page) {
    std::cout << "writing page " << page << std::endl;
    if (termination.wait_for(250ms)) return EXIT_SUCCESS;  // the guard releases the lock
  }
  std::cout << "lost the lock" << std::endl;
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
