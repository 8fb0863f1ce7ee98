#include "chaos/run/server_gauges.hpp"

#include <sstream>
#include <string>

namespace redgrid::chaos {
namespace {

/// Receipts and tombstones expire after five minutes. What lasts longer counts as left over.
constexpr std::int64_t longest_passing_ms = 300'000;

struct Use {
  void count_connections(RedisServer& server) {
    std::istringstream lines(server.command({"CLIENT", "LIST"}).text());
    for (std::string line; std::getline(lines, line);) {
      if (!line.contains(" user=default")) continue;
      ++connections;
      for (const std::string field : {" sub=", " psub=", " ssub="}) {
        const std::size_t at = line.find(field);
        if (at != std::string::npos) subscriptions += std::stoi(line.substr(at + field.size()));
      }
    }
  }

  void count_keys(RedisServer& master) {
    for (const std::string& key : master.command({"KEYS", "*"}).texts()) {
      if (key.starts_with(tally_prefix)) continue;
      const std::int64_t ttl = master.command({"PTTL", key}).integer();
      if (ttl != -1 && ttl <= longest_passing_ms) continue;
      const testing::Reply size = master.command({"MEMORY", "USAGE", key});
      if (size.is_nil()) continue;
      ++keys;
      bytes += size.integer();
      names += key + ' ';
    }
  }

  std::int64_t connections = 0;
  std::int64_t subscriptions = 0;
  std::int64_t keys = 0;
  std::int64_t bytes = 0;
  std::string names;
};

}  // namespace

void record_gauges(Deployment& deployment, Recorder& history) {
  Use use;
  for (RedisServer* server : deployment.servers()) use.count_connections(*server);
  for (RedisServer& node : deployment.nodes()) {
    if (is_master(node)) use.count_keys(node);
  }
  const auto record = [&](const char* resource, std::int64_t used, std::int64_t play,
                          const std::string& note = "") {
    history.record({.kind = Kind::gauge,
                    .object = resource,
                    .id = "servers",
                    .value = used,
                    .limit = play,
                    .note = note});
  };
  record("connections", use.connections, 24);
  record("subscriptions", use.subscriptions, 12);
  record("lasting keys", use.keys, 6, use.names);
  record("lasting KB", use.bytes / 1024, 32);
}

}  // namespace redgrid::chaos
