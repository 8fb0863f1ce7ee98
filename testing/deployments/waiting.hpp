#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing::detail {

/// Polls a condition, and throws if it does not hold within a minute. A broken connection counts
/// as not yet, because failovers close connections.
void await(std::string_view what, const std::function<bool()>& condition);

/// Whether the server is in the role of master.
bool is_master(RedisServer& server);

/// Whether the server is a replica of `master`, and connected to it.
bool follows(RedisServer& server, const RedisServer& master);

/// Whether `condition` holds for every server that is neither down nor paused.
bool all_running(std::vector<RedisServer>& servers,
                 const std::function<bool(RedisServer&)>& condition);

/// Waits for a running server for which `condition` holds.
RedisServer& await_server(std::string_view what, std::vector<RedisServer>& servers,
                          const std::function<bool(RedisServer&)>& condition);

}  // namespace redgrid::testing::detail
