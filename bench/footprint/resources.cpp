// What a client takes of its machine.

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <string>
#include <thread>

#include <fmt/format.h>

#include <redgrid/client.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/testing/process.hpp>
#include <redgrid/testing/redis_server.hpp>

#include "driver/machine.hpp"
#include "footprint/figure.hpp"

namespace bench::footprint {
namespace {

using namespace std::chrono_literals;
using redgrid::testing::RedisServer;

/// The program of subjects/resident.cpp, once it has had its first reply.
class Resident {
 public:
  explicit Resident(const RedisServer& server)
      : process_({BENCH_RESIDENT, server.url()}, {.piped = true}) {
    require(process_.read_line() == "replied", "the program got no reply");
  }

  void hold(std::size_t locks) {
    process_.write_line(std::to_string(locks));
    require(process_.read_line(1min) == "held", "the program does not hold its locks");
  }

  [[nodiscard]] pid_t pid() const { return process_.pid(); }
  [[nodiscard]] double resident_kb() const { return status("VmRSS:"); }

  [[nodiscard]] double status(const std::string& field) const {
    std::ifstream file(fmt::format("/proc/{}/status", pid()));
    for (std::string word; file >> word;) {
      if (double value = 0; word == field && file >> value) return value;
    }
    throw std::runtime_error("the process has no " + field);
  }

 private:
  redgrid::testing::Process process_;
};

/// The percentage of a core that each process uses over one span of time.
std::vector<double> core_shares(const std::vector<pid_t>& processes, Seconds span) {
  std::vector<Seconds> before;
  before.reserve(processes.size());
  for (const pid_t process : processes) before.emplace_back(cpu_time(process));
  std::this_thread::sleep_for(span);
  std::vector<double> shares;
  shares.reserve(processes.size());
  for (std::size_t i = 0; i < processes.size(); ++i) {
    shares.push_back(100 * (cpu_time(processes[i]) - before[i]) / span);
  }
  return shares;
}

/// Every lock is renewed once in this time, so a span of it sees each periodic cost.
Seconds renewal_period(const Setting& setting) {
  return setting.sized<Seconds>(redgrid::Config().lock_watchdog_timeout.nanoseconds() / 3, 50ms);
}

template <class Object>
Figure handle(const char* name, const redgrid::Client& client, int count) {
  const auto began = Clock::now();
  for (int i = 0; i < count; ++i) {
    require(!Object(client, "customer:1234567").name().empty(), "a handle has no name");
  }
  const std::chrono::duration<double, std::nano> took = Clock::now() - began;
  return {fmt::format("Making a handle: {}", name), took.count() / count, "ns", 200};
}

}  // namespace

Figures start(const Setting& setting) {
  const RedisServer server;
  pin_to(setting.client_core);
  std::vector<double> times(setting.sized(21UL, 1UL));
  for (double& time : times) {
    const auto began = Clock::now();
    const Resident resident(server);
    time = Milliseconds(Clock::now() - began).count();
  }
  std::ranges::sort(times);
  return {{"Start to first reply, median", times[times.size() / 2], "ms", 10}};
}

Figures resources(const Setting& setting) {
  RedisServer server;
  pin_to(setting.client_core);
  const auto connections = [&] { return std::stod(server.info("connected_clients")); };
  const double others = connections();
  Resident resident(server);
  resident.hold(1);
  // Past the first renewal, which opens a connection.
  const double idle = core_shares({resident.pid()}, renewal_period(setting) * 1.05).front();
  resident.hold(1);
  return {{"Resident memory, with a map and a lock", resident.resident_kb() / 1024, "MB", 12},
          {"Threads, in that state", resident.status("Threads:"), "", 5},
          {"Connections, in that state", connections() - others, "", 4},
          {"Idle, in that state", idle, "% of a core", 0.1}};
}

Figures held_locks(const Setting& setting) {
  const RedisServer server;
  pin_to(setting.client_core);
  const std::size_t count = setting.sized(100'000UL, 100UL);
  Resident resident(server);
  resident.hold(1);
  const double before = resident.resident_kb();
  resident.hold(count);
  const auto shares = core_shares({resident.pid(), server.pid()}, renewal_period(setting));
  resident.hold(count);
  const double each = (resident.resident_kb() - before) / static_cast<double>(count);
  return {{fmt::format("{} held locks: memory of each", count), each, "KB", 1},
          {"Their renewal", shares[0], "% of a core", 2},
          {"Their renewal, on the server", shares[1], "% of a core"}};
}

Figures handles(const Setting& setting) {
  RedisServer server;
  pin_to(setting.client_core);
  const redgrid::Client client(server.url());
  const int count = setting.sized(1'000'000, 100);
  const auto commands = [&] { return std::stod(server.info("total_commands_processed")); };
  const double before = commands();
  Figures figures{handle<redgrid::RMap<std::string, std::string>>("RMap", client, count),
                  handle<redgrid::RBlockingQueue<std::string>>("RBlockingQueue", client, count),
                  handle<redgrid::RLock>("RLock", client, count)};
  // The first count is itself a command.
  figures.push_back({"Commands sent for them", commands() - before - 1, "", 0});
  return figures;
}

}  // namespace bench::footprint
