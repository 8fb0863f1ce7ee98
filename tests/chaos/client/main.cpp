// A client process of a chaos run. `nemesis/client_process.cpp` starts it and gives it orders:
//   chaos_client FOLDER NAME SEED mortal|lasting sound|broken WORKLOAD|all DEPLOYMENT PORT:PROXY...
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include <redgrid/testing/sentinel_group.hpp>

#include "chaos/client/crew.hpp"
#include "chaos/client/gauges.hpp"

namespace redgrid::chaos {
namespace {

/// Short times, so that faults of a few seconds outlast calls and leases.
Config impatient_config() {
  Config config;
  config.addresses.clear();
  config.lazy_connect = true;
  config.timeout = 1500ms;
  config.connect_timeout = 1s;
  config.heartbeat_interval = 1s;
  config.idle_timeout = 3s;
  config.lock_watchdog_timeout = 2s;
  config.replica_ack_timeout = 500ms;
  return config;
}

std::vector<Client> connect(const std::string& deployment, std::span<const std::string> routes) {
  Config config = impatient_config();
  const auto loopback = [](const std::string& port) {
    return Address{.port = static_cast<std::uint16_t>(std::stoi(port))};
  };
  for (const std::string& route : routes) {
    config.addresses.push_back(loopback(route.substr(route.find(':') + 1)));
    config.address_map[loopback(route)] = config.addresses.back();
  }

  std::vector<Client> clients;
  if (deployment == "single") {
    for (const Address& server : std::vector(config.addresses)) {
      config.addresses = {server};
      clients.emplace_back(config);
    }
    return clients;
  }
  config.mode = Mode::cluster;
  if (deployment == "sentinel") {
    config.mode = Mode::sentinel;
    config.sentinel.master_name = testing::SentinelGroup::master_name;
    config.addresses.erase(config.addresses.begin(), config.addresses.begin() + 3);  // The nodes.
    config.replica_acks = 2;  // Either replica may be promoted while the old master still serves.
  }
  clients.emplace_back(config);
  return clients;
}

bool obey(const std::string& order, const Site& site, Crew& crew) {
  if (order == "rest") return crew.rest();
  if (order == "audit") return crew.visit(&Workload::audit);
  if (order == "inspect") {
    if (!site.mortal) record_gauges(site);
    return crew.visit(&Workload::inspect);
  }
  crew.work(std::stoi(order));
  return true;
}

void serve(const std::vector<std::string>& arguments) {
  Recorder history(arguments.at(1), arguments.at(2));
  const Site site{.name = arguments.at(2),
                  .history = history,
                  .clients = connect(arguments.at(7), std::span(arguments).subspan(8)),
                  .mortal = arguments.at(4) == "mortal",
                  .broken = arguments.at(5) == "broken"};
  std::vector<Workload> chosen;
  for (const Workload& workload : workloads()) {
    if ((arguments.at(6) == "all" || arguments.at(6) == workload.name) && workload.suits(site)) {
      chosen.push_back(workload);
      std::cout << workload.name << ' ';
    }
  }
  std::cout << std::endl;

  Crew crew(site, chosen, static_cast<std::uint32_t>(std::stoul(arguments.at(3))));
  for (std::string order; std::getline(std::cin, order);) {
    if (!obey(order, site, crew)) std::_Exit(EXIT_FAILURE);  // A stuck thread cannot be joined.
    std::cout << "done" << std::endl;
  }
}

}  // namespace
}  // namespace redgrid::chaos

int main(int argc, char** argv) { redgrid::chaos::serve({argv, argv + argc}); }
