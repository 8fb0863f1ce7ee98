// Five processes take turns on a lock in a Redis Cluster, while the lock's master is killed.

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

#include <fmt/format.h>

#include <redgrid/redgrid.hpp>
#include <redgrid/testing/cluster.hpp>

#include "stage.hpp"

using namespace std::chrono_literals;

namespace {

constexpr auto crew = {"ada", "bob", "eve", "ian", "joy"};
constexpr int turns_each = 6;

// These are on different masters, because a failover may lose the last plain writes.
constexpr auto lock_name = "lock";
constexpr auto ledger_name = "ledger";
using Ledger = redgrid::RMap<std::string, int>;

redgrid::Client connect(const std::string& seed) {
  auto config = redgrid::Config::from_url(seed);
  config.mode = redgrid::Mode::cluster;
  config.timeout = 30s;  // long enough for calls to sit out the failover
  config.log_level = redgrid::LogLevel::error;
  return redgrid::Client(config);
}

void take_turns(const redgrid::Client& client, const std::string& name) {
  const redgrid::RLock lock(client, lock_name);
  const Ledger ledger(client, ledger_name);
  for (int i = 0; i < turns_each; ++i) {
    redgrid::LockGuard guard = lock.acquire();
    const int turn = ledger.get_or_default("turns", 0) + 1;
    std::cout << fmt::format("  turn {:2}: {}\n", turn, name) << std::flush;
    std::this_thread::sleep_for(100ms);
    ledger.fast_put("turns", turn);
    if (!guard.unlock()) throw std::runtime_error(name + " lost the lock");
    std::this_thread::sleep_for(20ms);
  }
}

void lead(const std::string& program) {
  std::cout << "Starting a private cluster of three masters and three replicas" << std::endl;
  redgrid::testing::Cluster cluster({.replicas = true});
  auto& master = cluster.owner(lock_name);
  const std::string seed = cluster.owner(ledger_name).url();
  const Ledger ledger(connect(seed), ledger_name);
  const auto turns = [&] { return ledger.get_or_default("turns", 0); };

  tour::Workers workers({program, seed});
  workers.start(crew);
  if (!redgrid::testing::eventually([&] { return turns() >= 8; }, 1min)) {
    throw std::runtime_error("the workers take no turns");
  }
  std::this_thread::sleep_for(50ms);  // into the middle of a turn
  std::cout << "Killing the lock's master, " + master.address() + '\n' << std::flush;
  auto& successor = cluster.kill_master(master);
  std::cout << "Its replica " + successor.address() + " has taken over\n" << std::flush;
  workers.join();

  const int expected = static_cast<int>(crew.size()) * turns_each;
  const bool ran_scripts = !successor.info("cmdstat_evalsha").empty();
  tour::check(ran_scripts, "the turns went on at the new master, and no worker lost the lock");
  tour::check(turns() == expected,
              fmt::format("{} x {} read-then-writes make {}", crew.size(), turns_each, expected));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 3) {
    take_turns(connect(argv[1]), argv[2]);  // a worker's arguments are a node's URL and its name
  } else {
    lead(argv[0]);
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return EXIT_FAILURE;
}
