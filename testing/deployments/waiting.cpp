#include "deployments/waiting.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace redgrid::testing::detail {

void await(std::string_view what, const std::function<bool()>& condition) {
  const auto holds = [&] {
    try {
      return condition();
    } catch (const ConnectionError&) {
      return false;
    }
  };
  if (!eventually(holds, std::chrono::minutes(1))) {
    throw std::runtime_error(fmt::format("gave up waiting for {}", what));
  }
}

bool is_master(RedisServer& server) { return server.command({"ROLE"})[0].text() == "master"; }

bool follows(RedisServer& server, const RedisServer& master) {
  const Reply role = server.command({"ROLE"});
  return role[0].text() == "slave" && role[2].integer() == master.port() &&
         role[3].text() == "connected";
}

bool all_running(std::vector<RedisServer>& servers,
                 const std::function<bool(RedisServer&)>& condition) {
  return std::all_of(servers.begin(), servers.end(),
                     [&](RedisServer& server) { return !server.running() || condition(server); });
}

RedisServer& await_server(std::string_view what, std::vector<RedisServer>& servers,
                          const std::function<bool(RedisServer&)>& condition) {
  auto found = servers.end();
  await(what, [&] {
    found = std::find_if(servers.begin(), servers.end(), [&](RedisServer& server) {
      return server.running() && condition(server);
    });
    return found != servers.end();
  });
  return *found;
}

}  // namespace redgrid::testing::detail
