#include "chaos/run/run.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "chaos/nemesis/nemesis.hpp"
#include "chaos/patience.hpp"
#include "chaos/run/server_gauges.hpp"

namespace redgrid::chaos {
namespace {

constexpr std::chrono::seconds longest_round(20);

std::unique_ptr<Deployment> start(const std::string& kind) {
  if (kind == "sentinel") return start_sentinel();
  return kind == "cluster" ? start_cluster() : start_single();
}

void tell_all(std::vector<ClientProcess>& clients, const std::string& order) {
  for (ClientProcess& client : clients) client.tell(order);
  for (ClientProcess& client : clients) client.await_done();
}

void play(const Script& script, Extent extent, Deployment& deployment, Recorder& history) {
  std::vector<ClientProcess> clients;
  clients.emplace_back(script, "a", false, deployment);
  clients.emplace_back(script, "b", false, deployment);
  clients.emplace_back(script, "m", true, deployment);
  Nemesis nemesis(script, deployment, clients, history);

  tell_all(clients, "0");
  tell_all(clients, "rest");
  deployment.settle();

  const Time end = now() + extent.time;
  for (int round = 1, faults = 0; round == 1 || now() < end || faults < extent.faults; ++round) {
    tell_all(clients, std::to_string(round));
    if (extent.faults > 0) {
      faults += nemesis.rage(now() + std::min<Time>(longest_round, extent.time / 4));
    } else {
      std::this_thread::sleep_until(std::chrono::steady_clock::time_point(end));
    }
    tell_all(clients, "rest");
    tell_all(clients, "inspect");
    record_gauges(deployment, history);
  }

  // Nothing tells when the clients have put back what their abandoned calls took.
  if (extent.faults > 0) patiently(std::chrono::seconds(5), [] { return false; });
  clients.front().tell("audit");
  clients.front().await_done();
  for (ClientProcess& client : clients) client.dismiss();
}

}  // namespace

History run(const Script& script, Extent extent) {
  std::filesystem::remove_all(script.folder);
  Recorder history(script.folder, "nemesis");
  const std::unique_ptr<Deployment> deployment = start(script.deployment);
  try {
    play(script, extent, *deployment, history);
  } catch (const ClientFailure& failure) {
    history.record({.kind = Kind::stuck, .object = "client", .note = failure.what()});
  } catch (const std::exception& error) {
    history.record({.kind = Kind::stuck, .object = "nemesis", .note = error.what()});
  }
  for (const RedisServer* server : deployment->servers()) {
    std::ofstream(script.folder / (std::to_string(server->port()) + ".log")) << server->log();
  }
  return History::read(script.folder);
}

}  // namespace redgrid::chaos
