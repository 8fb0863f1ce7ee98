#pragma once

#include <string_view>

#include <redgrid/config.hpp>
#include <redgrid/testing/cluster.hpp>
#include <redgrid/testing/redis_server.hpp>
#include <redgrid/testing/replica_set.hpp>
#include <redgrid/testing/sentinel_group.hpp>

namespace redgrid::test {

/// The servers that a test program's object tests share, started on first use.
///
/// REDGRID_TEST_DEPLOYMENT names the kind; CTest runs a program once for each.
/// REDGRID_TEST_URL replaces the single server by one that exists already.
struct Deployment {
  static const Deployment& shared();

  std::string_view kind;
  Config config;
};

/// The settings that reach a fixture.
Config config_for(testing::Cluster& cluster);
Config config_for(testing::SentinelGroup& group);
Config config_for(testing::ReplicaSet& servers, Mode mode);
/// With the fixtures' authority and client certificate.
Config tls_config_for(const testing::RedisServer& server);

}  // namespace redgrid::test
