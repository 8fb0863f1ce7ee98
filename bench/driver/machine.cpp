#include "machine.hpp"

#include <cerrno>
#include <cstddef>
#include <ctime>
#include <system_error>
#include <vector>

#include <fmt/format.h>
#include <sched.h>

namespace bench {
namespace {

void require(int status, const char* action) {
  if (status != 0) throw std::system_error(errno, std::generic_category(), action);
}

}  // namespace

int pin_to_server_core() {
  cpu_set_t set;
  require(sched_getaffinity(0, sizeof set, &set), "cannot list the cores");
  std::vector<std::size_t> cores;
  for (std::size_t core = 0; core < CPU_SETSIZE && cores.size() < 2; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  if (cores.size() < 2) fmt::print(stderr, "Server and contender share the only core.\n");
  pin_to(static_cast<int>(cores.front()));
  return static_cast<int>(cores.back());
}

void pin_to(int core) {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(static_cast<std::size_t>(core), &set);
  require(sched_setaffinity(0, sizeof set, &set), "cannot pin to a core");
}

std::chrono::nanoseconds cpu_time(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  require(errno = clock_getcpuclockid(process, &clock), "cannot find a process's CPU clock");
  require(clock_gettime(clock, &time), "cannot read a process's CPU clock");
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Servers::Servers(bool cluster) {
  if (cluster) {
    // Redis's default: three busy masters on one core must not take each other for dead.
    nodes_ =
        cluster_.emplace(redgrid::testing::ClusterOptions{.node_timeout = std::chrono::seconds(15)})
            .nodes();
  } else {
    nodes_ = {&single_.emplace(), 1};
  }
}

std::chrono::nanoseconds Servers::cpu_time() const {
  std::chrono::nanoseconds sum{};
  for (const auto& node : nodes_) sum += bench::cpu_time(node.pid());
  return sum;
}

void Servers::clear() {
  for (auto& node : nodes_) {
    node.command({"FLUSHALL"}).check();
    node.command({"SCRIPT", "FLUSH"}).check();
  }
}

}  // namespace bench
