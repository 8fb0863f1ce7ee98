#include "support/deployment.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include <redgrid/testing/certificates.hpp>

namespace redgrid::test {
namespace {

Config single() {
  if (const char* url = std::getenv("REDGRID_TEST_URL")) return Config::from_url(url);
  static const testing::RedisServer server;
  return Config::from_url(server.url());
}

Config sentinel() {
  static testing::SentinelGroup group({.down_after = std::chrono::seconds(30)});
  return config_for(group);
}

Config cluster() {
  static testing::Cluster cluster({.replicas = true, .node_timeout = std::chrono::seconds(30)});
  return config_for(cluster);
}

Config tls() {
  static const testing::RedisServer server({.tls = testing::Tls::mutual});
  return tls_config_for(server);
}

Deployment start() {
  const char* named = std::getenv("REDGRID_TEST_DEPLOYMENT");
  const std::string_view kind = named != nullptr ? named : "single";
  if (kind == "single") return {kind, single()};
  if (kind == "sentinel") return {kind, sentinel()};
  if (kind == "cluster") return {kind, cluster()};
  if (kind == "tls") return {kind, tls()};
  throw std::invalid_argument("unknown REDGRID_TEST_DEPLOYMENT: " + std::string(kind));
}

Config listing(Mode mode, const std::vector<testing::RedisServer>& servers) {
  Config config;
  config.mode = mode;
  config.addresses.clear();
  for (const auto& server : servers) config.addresses.push_back({"127.0.0.1", server.port()});
  return config;
}

}  // namespace

Config config_for(testing::Cluster& cluster) { return listing(Mode::cluster, cluster.nodes()); }

Config config_for(testing::SentinelGroup& group) {
  Config config = listing(Mode::sentinel, group.sentinels());
  config.sentinel.master_name = testing::SentinelGroup::master_name;
  return config;
}

Config config_for(testing::ReplicaSet& servers, Mode mode) {
  return listing(mode, servers.nodes());
}

Config tls_config_for(const testing::RedisServer& server) {
  const auto& certificates = testing::Certificates::shared();
  Config config = Config::from_url(server.url());
  config.tls = {.ca_file = certificates.authority(),
                .certificate_file = certificates.client().certificate,
                .key_file = certificates.client().key};
  return config;
}

const Deployment& Deployment::shared() {
  static const Deployment deployment = start();
  return deployment;
}

}  // namespace redgrid::test
