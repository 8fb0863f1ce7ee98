// A process to kill or stop. Its leases last 3 s, and so its places in a queue 1 s.
//   lock_user URL fair COUNT   queues COUNT times for "lock"; says "granted" after each turn
//   lock_user URL multi        holds "a" and "b"; says "granted", and "lost" if it loses them

#include <chrono>
#include <iostream>
#include <stop_token>
#include <string>
#include <vector>

#include <redgrid/locks/fair_lock.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/locks/multi_lock.hpp>

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv, argv + argc);
  auto config = redgrid::Config::from_url(args.at(1));
  config.lock_watchdog_timeout = std::chrono::seconds(3);
  const redgrid::Client client(config);

  if (args.at(2) == "fair") {
    std::vector<redgrid::Future<redgrid::LockGuard>> turns(std::stoul(args.at(3)));
    for (auto& turn : turns) turn = redgrid::RFairLock(client, "lock").async().acquire();
    for (auto& turn : turns) std::cout << (turn.get().unlock() ? "granted" : "lost") << std::endl;
  } else {
    const redgrid::RMultiLock both{redgrid::RLock(client, "a"), redgrid::RFairLock(client, "b")};
    const redgrid::LockGuard guard = both.acquire();
    std::cout << "granted" << std::endl;
    const std::stop_callback on_loss(guard.stop_token(), [] { std::cout << "lost" << std::endl; });
    std::cin.get();
  }
}
