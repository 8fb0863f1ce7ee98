#include "chaos/nemesis/deployment.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "chaos/patience.hpp"

namespace redgrid::chaos {

void Occasion::linger() { std::this_thread::sleep_for(dice.millis(200, 3000)); }

std::vector<RedisServer*> Deployment::servers() {
  std::vector<RedisServer*> all;
  for (RedisServer& node : nodes()) all.push_back(&node);
  return all;
}

std::vector<Fault> Deployment::faults() {
  const auto pause = [this](Occasion& occasion) {
    RedisServer& node = occasion.dice.pick(nodes());
    node.pause();
    occasion.linger();
    node.resume();
    return true;
  };
  const auto on_all = [this](const std::vector<std::string>& command) {
    return [this, command](Occasion&) {
      for (RedisServer& node : nodes()) node.command(command).check();
      return true;
    };
  };
  std::vector<Fault> all = own_faults();
  all.push_back({"server paused", pause});
  all.push_back({"scripts flushed", on_all({"SCRIPT", "FLUSH"})});
  all.push_back({"clients thrown out", on_all({"CLIENT", "KILL", "USER", "default"})});
  return all;
}

void await(std::string_view what, const std::function<bool()>& condition) {
  const auto holds = [&] {
    try {
      return condition();
    } catch (const testing::ConnectionError&) {
      return false;
    }
  };
  if (!patiently(std::chrono::minutes(5), holds)) {
    throw std::runtime_error("gave up waiting for " + std::string(what));
  }
}

bool is_master(RedisServer& node) { return node.command({"ROLE"})[0].text() == "master"; }

void await_replicas(std::vector<RedisServer>& nodes, int masters) {
  const auto caught_up = [&](RedisServer& node) {
    const testing::Reply role = node.command({"ROLE"});
    if (role[0].text() == "master") return true;
    const auto master = std::ranges::find(nodes, role[2].integer(), &RedisServer::port);
    if (role[3].text() != "connected" || !is_master(*master)) return false;
    const std::int64_t written = master->command({"ROLE"})[1].integer();
    return node.command({"ROLE"})[4].integer() >= written;
  };
  await("the replicas to catch up", [&] {
    return std::ranges::count_if(nodes, is_master) == masters &&
           std::ranges::all_of(nodes, caught_up);
  });
}

}  // namespace redgrid::chaos
