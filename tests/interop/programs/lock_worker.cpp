// Another process for the tests of one lock.
//   lock_worker URL DEPLOYMENT PREFIX count THREADS ROUNDS   counts under the lock, when told to go
//   lock_worker URL DEPLOYMENT PREFIX hold LEASE_MS          holds the lock until it is killed

#include <chrono>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>

namespace {

void report_ready_and_wait() {
  std::cout << "ready" << std::endl;
  std::cin.get();
}

void count(const redgrid::Client& client, std::size_t threads, int rounds) {
  redgrid::RLock lock(client, "lock");
  const redgrid::RMap<std::string, std::int64_t> map(client, "map");
  report_ready_and_wait();
  std::vector<std::jthread> running(threads);
  for (auto& thread : running) {
    thread = std::jthread([&] {
      for (int i = 0; i < rounds; ++i) {
        const std::scoped_lock held(lock);
        map.fast_put("count", map.get_or_default("count", 0) + 1);
      }
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv, argv + argc);
  auto config = redgrid::Config::from_url(args.at(1));
  if (args.at(2) == "cluster") config.mode = redgrid::Mode::cluster;
  config.key_prefix = args.at(3);
  config.codec = redgrid::Codec::kryo;
  if (args.at(4) == "count") {
    count(redgrid::Client(config), std::stoul(args.at(5)), std::stoi(args.at(6)));
  } else {
    config.lock_watchdog_timeout = std::chrono::milliseconds(std::stoi(args.at(5)));
    const redgrid::LockGuard guard = redgrid::RLock(redgrid::Client(config), "lock").acquire();
    report_ready_and_wait();
  }
}
