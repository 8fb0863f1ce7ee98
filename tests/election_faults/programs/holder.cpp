// A process to pause or kill while it holds "job": holder URL lock|leader|member|candidate
// It prints its token. Given a line, it prints what it then believes, and how it ended.

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <redgrid/services/leader_elector.hpp>
#include <redgrid/services/strategic_election.hpp>

namespace {

void hold(const auto& grant) {
  std::cout << grant.token() << std::endl;
  std::cin.get();
  std::cout << (grant.held() ? "held" : "not held") << std::endl;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  const std::vector<std::string> args(argv, argv + argc);
  auto config = redgrid::Config::from_url(args.at(1));
  config.lock_watchdog_timeout = 1500ms;
  config.log_sink = [](redgrid::LogLevel, std::string_view) {};
  const redgrid::Client client(config);

  bool lost = false;
  if (args.at(2) == "lock") {
    redgrid::FencedGuard guard = redgrid::RFencedLock(client, "job").acquire();
    hold(guard);
    lost = !guard.unlock();
  } else if (args.at(2) == "candidate") {
    const redgrid::StrategicElection election(client, "job", redgrid::strategy::fifo(), 1h, "a");
    const redgrid::Candidacy standing = election.register_candidate();
    std::cout << 0 << std::endl;
    std::cin.get();
  } else {
    const auto result = redgrid::LeaderElector(client).run_if_leader_result(
        "job", [](const redgrid::Leadership& term) { hold(term); },
        {.max_leaders = args.at(2) == "member" ? 2U : 1U});
    lost = result.outcome == redgrid::ElectionOutcome::lost;
  }
  std::cout << (lost ? "lost" : "released") << std::endl;
}
