#include <algorithm>

#include <fmt/format.h>

#include <redgrid/testing/sentinel_group.hpp>

#include "deployments/waiting.hpp"
#include "fixture_user.hpp"
#include "os/socket.hpp"

namespace redgrid::testing {
namespace {

using detail::loopback;

constexpr std::size_t replica_count = 2;
constexpr std::size_t sentinel_count = 3;
constexpr int quorum = 2;
/// After a split vote, Sentinels try again in twice this time.
constexpr std::chrono::milliseconds failover_timeout = std::chrono::seconds(2);

std::string sentinel_id(const RedisServer& sentinel) {
  return fmt::format("{:040}", sentinel.port());
}

void set(RedisServer& sentinel, std::string_view setting, const auto& value) {
  sentinel.configure(fmt::format("sentinel {} {} {}", setting, SentinelGroup::master_name, value));
}

/// A field of a Sentinel's record, which is a flat list of names and values.
std::string field(const Reply& record, std::string_view name) {
  const std::vector<std::string> texts = record.texts();
  for (std::size_t i = 0; i + 1 < texts.size(); i += 2) {
    if (texts[i] == name) return texts[i + 1];
  }
  return {};
}

/// The records of a master's "REPLICAS" or "SENTINELS".
std::vector<Reply> records(RedisServer& sentinel, const char* kind) {
  return sentinel.command({"SENTINEL", kind, SentinelGroup::master_name}).elements();
}

bool sees_healthy(const std::vector<Reply>& records, const RedisServer& server) {
  return std::any_of(records.begin(), records.end(), [&](const Reply& record) {
    const std::string flags = field(record, "flags");
    return field(record, "port") == std::to_string(server.port()) &&
           (flags == "sentinel" ||
            (flags == "slave" && field(record, "master-link-status") == "ok"));
  });
}

}  // namespace

SentinelGroup::SentinelGroup(const SentinelOptions& options)
    : servers_(replica_count, options.server) {
  const ServerOptions unstarted{options.sentinel.config, options.server.tls, ServerMode::sentinel,
                                false};
  while (sentinels_.size() < sentinel_count) sentinels_.emplace_back(unstarted);

  for (RedisServer& sentinel : sentinels_) {
    sentinel.configure("sentinel myid " + sentinel_id(sentinel));
    set(sentinel, "monitor", fmt::format("{} {} {}", loopback, servers_.master().port(), quorum));
    set(sentinel, "auth-user", detail::fixture_user);
    set(sentinel, "auth-pass", detail::fixture_password);
    set(sentinel, "down-after-milliseconds", options.down_after.count());
    set(sentinel, "failover-timeout", failover_timeout.count());
    set(sentinel, "parallel-syncs", replica_count);
    // Finding each other would take them two seconds.
    for (const RedisServer& other : sentinels_) {
      if (&other == &sentinel) continue;
      set(sentinel, "known-sentinel",
          fmt::format("{} {} {}", loopback, other.port(), sentinel_id(other)));
    }
    sentinel.start();
  }
  await_failover_readiness();
}

RedisServer& SentinelGroup::master() {
  return detail::await_server("the Sentinels to agree on a running master", nodes(),
                              [this](RedisServer& node) { return is_agreed_master(node); });
}

RedisServer& SentinelGroup::fail_over() {
  await_failover_readiness();
  RedisServer& old_master = master();
  RedisServer& sentinel =
      detail::await_server("a running Sentinel", sentinels_, [](RedisServer&) { return true; });
  sentinel.command({"SENTINEL", "FAILOVER", master_name}).check();
  RedisServer& promoted = detail::await_server(
      "a replica to be promoted", nodes(),
      [&](RedisServer& node) { return &node != &old_master && is_agreed_master(node); });

  // The Sentinels would leave it a master for another eight seconds or more.
  old_master.command({"REPLICAOF", loopback, std::to_string(promoted.port())}).check();
  return promoted;
}

bool SentinelGroup::is_agreed_master(RedisServer& node) {
  return detail::is_master(node) && detail::all_running(sentinels_, [&](RedisServer& sentinel) {
           const Reply record = sentinel.command({"SENTINEL", "MASTER", master_name});
           return field(record, "port") == std::to_string(node.port()) &&
                  field(record, "flags") == "master";
         });
}

void SentinelGroup::await_failover_readiness() {
  const RedisServer& current = master();
  const auto sees_everyone = [&](RedisServer& sentinel) {
    const auto sees_all = [&](std::vector<RedisServer>& servers, const char* kind) {
      const std::vector<Reply> known = records(sentinel, kind);
      return detail::all_running(servers, [&](const RedisServer& server) {
        return &server == &sentinel || &server == &current || sees_healthy(known, server);
      });
    };
    return sees_all(nodes(), "REPLICAS") && sees_all(sentinels_, "SENTINELS");
  };
  detail::await("the Sentinels to see the replicas and each other",
                [&] { return detail::all_running(sentinels_, sees_everyone); });
}

}  // namespace redgrid::testing
