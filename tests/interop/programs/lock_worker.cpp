// Another process for the tests of one lock.
//   lock_worker URL DEPLOYMENT PREFIX count THREADS ROUNDS   counts under the lock, when told to go
//   lock_worker URL DEPLOYMENT PREFIX fence THREADS ROUNDS   logs each fencing token twice,
//   likewise lock_worker URL DEPLOYMENT PREFIX hold LEASE_MS          holds the lock until it is
//   killed

#include <chrono>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/collections/map.hpp>
#include <redgrid/locks/fenced_lock.hpp>
#include <redgrid/queues/queue.hpp>

namespace {

void report_ready_and_wait() {
  std::cout << "ready" << std::endl;
  std::cin.get();
}

void repeat(std::size_t threads, int rounds, const auto& step) {
  report_ready_and_wait();
  std::vector<std::jthread> running(threads);
  for (auto& thread : running) {
    thread = std::jthread([&] {
      for (int i = 0; i < rounds; ++i) step();
    });
  }
}

void count(const redgrid::Client& client, std::size_t threads, int rounds) {
  redgrid::RLock lock(client, "lock");
  const redgrid::RMap<std::string, std::int64_t> map(client, "map");
  repeat(threads, rounds, [&] {
    const std::scoped_lock held(lock);
    map.fast_put("count", map.get_or_default("count", 0) + 1);
  });
}

void fence(const redgrid::Client& client, std::size_t threads, int rounds) {
  const redgrid::RFencedLock lock(client, "lock");
  const redgrid::RQueue<std::int64_t> log(client, "log");
  repeat(threads, rounds, [&] {
    const redgrid::FencedGuard guard = lock.acquire();
    log.add(guard.token());
    log.add(guard.token());
  });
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
  } else if (args.at(4) == "fence") {
    fence(redgrid::Client(config), std::stoul(args.at(5)), std::stoi(args.at(6)));
  } else {
    config.lock_watchdog_timeout = std::chrono::milliseconds(std::stoi(args.at(5)));
    const redgrid::LockGuard guard = redgrid::RLock(redgrid::Client(config), "lock").acquire();
    report_ready_and_wait();
  }
}
