// Another process for the tests of the read-write lock or semaphore called "shared".
//   share_worker URL DEPLOYMENT PREFIX TASK
// It says "ready", and goes on when it reads a line. The tasks are:
//   read, write, permit            hold that meanwhile, and say whether it was "kept" or "lost"
//   rwlock, semaphore, permits     then contend, and fail if a witness counts too many inside

#include <atomic>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include <redgrid/locks/permit_expirable_semaphore.hpp>
#include <redgrid/locks/read_write_lock.hpp>

namespace {

// As in ShareWorkloads.java.
constexpr std::size_t threads = 4;
constexpr int rounds = 100;
constexpr std::int64_t permits = 3;
constexpr std::int64_t writer = 1000;

void report_ready_and_wait() {
  std::cout << "ready" << std::endl;
  std::cin.get();
}

template <class Guard>
void hold(Guard guard, bool (Guard::*release)() noexcept) {
  report_ready_and_wait();
  const bool held = guard.held();
  const bool released = (guard.*release)();
  std::cout << (held || released ? "kept" : "lost") << std::endl;
}

bool contend(const redgrid::Client& client, const std::string& prefix, const std::string& task) {
  std::atomic<bool> sound = true;
  const auto visit = [&](std::int64_t weight, std::int64_t most) {
    if (client.command("INCRBY", prefix + "inside", weight).integer() > most) sound = false;
    client.command("INCR", prefix + "visits");
    client.command("DECRBY", prefix + "inside", weight);
  };
  const auto one_round = [&](int round) {
    if (task == "rwlock") {
      const redgrid::RReadWriteLock lock(client, "shared");
      const bool writes = round % 4 == 0;
      const redgrid::RLockSide side = writes ? lock.write_lock() : lock.read_lock();
      const std::scoped_lock held(side);
      visit(writes ? writer : 1, writes ? writer : writer - 1);
    } else if (task == "semaphore") {
      const redgrid::RSemaphore semaphore(client, "shared");
      semaphore.acquire();
      visit(1, permits);
      semaphore.release();
    } else {
      const auto guard = redgrid::RPermitExpirableSemaphore(client, "shared").acquire();
      visit(1, permits);
    }
  };

  report_ready_and_wait();
  std::vector<std::jthread> running(threads);
  for (auto& thread : running) {
    thread = std::jthread([&] {
      for (int round = 0; round < rounds; ++round) one_round(round);
    });
  }
  running.clear();
  return sound;
}

}  // namespace

int main(int argc, char** argv) {
  using redgrid::LockGuard;
  using redgrid::PermitGuard;
  const std::vector<std::string> args(argv, argv + argc);
  const std::string& task = args.at(4);
  auto config = redgrid::Config::from_url(args.at(1));
  if (args.at(2) == "cluster") config.mode = redgrid::Mode::cluster;
  config.key_prefix = args.at(3);
  if (task != "read" && task != "write" && task != "permit") {
    return contend(redgrid::Client(config), config.key_prefix, task) ? 0 : 1;
  }

  config.lock_watchdog_timeout = std::chrono::seconds(1);
  config.log_sink = nullptr;
  const redgrid::Client client(config);
  if (task == "permit") {
    hold(redgrid::RPermitExpirableSemaphore(client, "shared").acquire(), &PermitGuard::release);
  } else {
    const redgrid::RReadWriteLock lock(client, "shared");
    hold((task == "read" ? lock.read_lock() : lock.write_lock()).acquire(), &LockGuard::unlock);
  }
}
