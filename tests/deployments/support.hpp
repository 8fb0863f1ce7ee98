#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/redgrid.hpp>

#include "support/deployment.hpp"
#include "support/object_test.hpp"

namespace redgrid::test {

using testing::RedisServer;
using Counts = RMap<std::string, int>;

/// A cluster with replicas that fails over only on request. Tests may move its slots and swap its
/// roles, so each asks who serves its keys.
testing::Cluster& shared_cluster();
/// A master of `cluster` other than `master`.
RedisServer& another_master(testing::Cluster& cluster, const RedisServer& master);
/// Moves a key's slot to another master, and returns that.
RedisServer& move_slot(testing::Cluster& cluster, const std::string& key);

Address address_of(const RedisServer& server);
/// Runs a command on each running server.
void tell_all(std::vector<RedisServer>& servers, const std::vector<std::string>& command);
/// How often a server has run a command, named in lower case.
std::int64_t calls_of(RedisServer& server, const std::string& command);
/// How often a server has answered with an error such as `MOVED`.
std::int64_t errors_of(RedisServer& server, const std::string& code);
/// How many clients of a server listen on a channel.
std::int64_t listeners(RedisServer& server, const std::string& channel, bool sharded = false);

/// Whether `action` throws an `Error` with this code, whose message contains `part`.
::testing::AssertionResult fails_with(Errc code, std::string_view part,
                                      const std::function<void()>& action);
::testing::AssertionResult cannot_connect(const Config& config, Errc code, std::string_view part);

/// Uses each kind of object, waits and wake-ups included, under names that begin with `name`.
void use_every_object(Config config, const std::string& name);

}  // namespace redgrid::test
