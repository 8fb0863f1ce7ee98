// Polls a feed that only one node of a fleet may read at a time. Start a few, and kill the one
// that polls.
//
//   poller single NODE      one node leads, for as long as it lives
//   poller strategic NODE   each poll goes to the node that has been idle longest

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include <redgrid/client.hpp>
#include <redgrid/services/leader_elector.hpp>
#include <redgrid/services/strategic_election.hpp>
#include <redgrid/values/atomic.hpp>

#include "termination.hpp"

namespace {

using namespace std::chrono_literals;
using example::Termination;
using redgrid::Client;
using redgrid::Leadership;

constexpr auto period = 500ms;

// The place in the feed is kept in Redis, so that the next leader goes on from there.
void poll_feed(const Client& client, const Leadership& term) {
  const auto page = redgrid::RAtomicLong(client, "feed:page").increment_and_get();
  std::cout << "polled page " << page << " in term " << term.token() << std::endl;
}

void single(const Client& client, std::string_view node, const Termination& termination) {
  const auto lead = [&](const Leadership& term) {
    while (!term.stop_token().stop_requested()) {
      poll_feed(client, term);
      std::this_thread::sleep_for(period);
    }
  };
  const auto step_down = [](const Leadership&) { std::cout << "stepped down" << std::endl; };

  const redgrid::LeaderElector elector(client, node);
  const redgrid::Campaign campaign = elector.campaign("feed:leader", lead, step_down);
  termination.wait();
}

void strategic(const Client& client, std::string_view node, const Termination& termination) {
  const auto idlest = redgrid::strategy::scored(redgrid::scorer::idle_time());
  const redgrid::StrategicElection election(client, "feed:leader", idlest, period, node);
  const redgrid::Candidacy standing = election.register_candidate();

  // A round has one winner however often the nodes ask, so they need no common schedule.
  while (!termination.wait_for(period / 10)) {
    try {
      election.run_if_leader([&](const Leadership& term) { poll_feed(client, term); });
    } catch (const redgrid::Error& error) {
      std::cerr << error.what() << '\n';
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc == 3 ? argv[1] : "";
  if (mode != "single" && mode != "strategic") {
    throw std::invalid_argument("usage: poller single|strategic NODE");
  }
  const Termination termination;
  auto config = redgrid::Config::from_env();
  config.lock_watchdog_timeout = 2s;  // how long a dead leader keeps its seat
  (mode == "single" ? single : strategic)(Client(config), argv[2], termination);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
