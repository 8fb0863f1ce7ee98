#include "interop/interop_test.hpp"

namespace redgrid::test {
namespace {

// Scripts, because their key takes them to the right master.
const Script count_subscribers(R"(
  local sharded = redis.pcall('pubsub', 'shardnumsub', KEYS[1])[2] or 0
  return sharded + redis.call('pubsub', 'numsub', KEYS[1])[2])");
const Script count_blocked(R"(
  return tonumber(redis.call('info', 'clients'):match('blocked_clients:(%d+)')))");

}  // namespace

const Config& InteropTest::reconfigure() {
  config.codec = Codec::kryo;
  config.recheck_interval = config.heartbeat_interval = config.lock_watchdog_timeout = 1h;
  client = connect();
  return config;
}

bool InteropTest::gets_subscriber(const std::string& channel) const {
  return eventually([&] { return client.eval(count_subscribers, {channel}).integer() > 0; }, soon);
}

bool InteropTest::gets_blocked_client(const std::string& name) const {
  return eventually([&] { return client.eval(count_blocked, {key(name)}).integer() > 0; }, soon);
}

}  // namespace redgrid::test
