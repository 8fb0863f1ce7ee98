#include <gmock/gmock.h>

#include <redgrid/testing/proxy.hpp>
#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long to listen for something that must not come.
constexpr auto silence = 20ms;

bool works(RedisConnection& connection) { return connection.command({"PING"}).text() == "PONG"; }

bool is_silent(RedisConnection& connection) {
  connection.send({"INCR", "unheard"});
  return !connection.receive(silence);
}

class ProxyTest : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(works(client)); }

  bool new_connection_works() const {
    RedisConnection connection(proxy.port());
    return works(connection);
  }

  bool exists(const std::string& key) { return server.command({"EXISTS", key}).integer() == 1; }

  /// Waits until the server has this many clients besides the fixture's own.
  bool server_sees_clients(int count) {
    return eventually([&] { return std::stoi(server.info("connected_clients")) == count + 1; });
  }

  RedisServer server;
  Proxy proxy{server.port()};
  RedisConnection client{proxy.port()};
};

TEST_F(ProxyTest, ForwardsLargeValues) {
  std::string value;
  for (int i = 0; value.size() < 4'000'000; ++i) value += std::to_string(i) + "\r\n";
  EXPECT_TRUE(client.command({"ECHO", value}).text() == value);
}

TEST_F(ProxyTest, PassesOnClosesAndCountsConnections) {
  ASSERT_TRUE(new_connection_works());
  EXPECT_TRUE(server_sees_clients(1));
  EXPECT_EQ(proxy.accepted_connections(), 2);
  EXPECT_EQ(proxy.open_connections(), 1);

  server.kill();
  EXPECT_THROW((void)client.receive(), ConnectionError);
  EXPECT_THROW(new_connection_works(), ConnectionError);
  server.start();
  EXPECT_TRUE(new_connection_works());
}

TEST_F(ProxyTest, CutKillsOnlyConnectionsThatLoseBytes) {
  RedisConnection idle(proxy.port());
  proxy.cut();
  RedisConnection late(proxy.port());
  EXPECT_TRUE(is_silent(client));
  late.send({"INCR", "unheard"});
  proxy.heal();

  EXPECT_TRUE(is_silent(client));
  EXPECT_TRUE(is_silent(late));
  EXPECT_TRUE(works(idle));
  EXPECT_TRUE(new_connection_works());
  EXPECT_FALSE(exists("unheard"));
}

TEST_F(ProxyTest, CutHidesACloseUntilHealed) {
  proxy.cut();
  server.kill();
  EXPECT_TRUE(is_silent(client));
  proxy.heal();
  EXPECT_THROW((void)client.receive(), ConnectionError);
}

TEST_F(ProxyTest, CutsExistingConnections) {
  proxy.cut_existing();
  EXPECT_TRUE(is_silent(client));
  EXPECT_TRUE(new_connection_works());
}

TEST_F(ProxyTest, ClosesConnections) {
  proxy.close_connections();
  EXPECT_THROW((void)client.receive(), ConnectionError);
  EXPECT_TRUE(server_sees_clients(0));
  EXPECT_TRUE(new_connection_works());
}

TEST_F(ProxyTest, RefusesConnections) {
  proxy.refuse_connections();
  EXPECT_THROW(RedisConnection{proxy.port()}, ConnectionError);
  EXPECT_TRUE(works(client));
  proxy.heal();
  EXPECT_TRUE(new_connection_works());
}

TEST_F(ProxyTest, DelaysReplies) {
  proxy.delay_replies(50ms);
  const auto start = Clock::now();
  EXPECT_TRUE(works(client));
  EXPECT_GE(Clock::now() - start, 50ms);
}

TEST_F(ProxyTest, ThrottlesBothDirections) {
  const std::string value(5'000, 'x');
  proxy.throttle(100'000);
  const auto start = Clock::now();
  EXPECT_EQ(client.command({"ECHO", value}).text(), value);
  EXPECT_GE(Clock::now() - start, 80ms);
}

TEST_F(ProxyTest, DropsOneReplyOfAPipeline) {
  const Fault fault = proxy.drop_reply("INCR");
  proxy.throttle(5'000);  // Splits commands and replies at odd places.
  client.send({"EVAL", "return {1, {'a\\r\\n', false, {}}, redis.status_reply('x')}", "0"});
  client.send({"BLPOP", "jobs", "0"});
  client.send({"INCR", "counter"});
  EXPECT_EQ(client.receive().value().elements().size(), 3);
  EXPECT_FALSE(fault.wait(silence));

  server.command({"RPUSH", "jobs", "job"}).check();
  ASSERT_TRUE(fault.wait());
  EXPECT_EQ(client.receive().value()[1].text(), "job");
  EXPECT_THROW((void)client.receive(), ConnectionError);
  EXPECT_EQ(RedisConnection(proxy.port()).command({"INCR", "counter"}).integer(), 2);
}

TEST_F(ProxyTest, HoldsAReplyAndThoseBehindIt) {
  const HeldReply held = proxy.hold_reply("second");
  for (const char* key : {"first", "second", "third"}) client.send({"RPUSH", "list", key});
  ASSERT_TRUE(held.wait());
  EXPECT_EQ(client.receive().value().integer(), 1);
  EXPECT_FALSE(client.receive(silence));
  EXPECT_TRUE(new_connection_works());

  held.release();
  EXPECT_EQ(client.receive().value().integer(), 2);
  EXPECT_EQ(client.receive().value().integer(), 3);
}

TEST_F(ProxyTest, DeliversALateCopy) {
  const HeldRequest held = proxy.hold_request("SET");
  EXPECT_THROW(client.command({"SET", "key", "late"}), ConnectionError);
  ASSERT_TRUE(held.wait());
  EXPECT_FALSE(exists("key"));
  RedisConnection(proxy.port()).command({"SET", "key", "resent"}).check();

  ASSERT_TRUE(held.deliver());
  EXPECT_EQ(server.command({"GET", "key"}).text(), "late");
  EXPECT_TRUE(server_sees_clients(0));
}

TEST_F(ProxyTest, ClosesDuringALargeWrite) {
  const Fault fault = proxy.close_mid_request("large");
  EXPECT_THROW(client.send({"SET", "large", std::string(32 << 20, 'x')}), ConnectionError);
  EXPECT_TRUE(fault.wait());
  EXPECT_TRUE(server_sees_clients(0));
  EXPECT_FALSE(exists("large"));
}

TEST_F(ProxyTest, CountsRequestsEvenWhenCut) {
  client.command({"INCR", "before"}).check();
  const RequestCounter increments = proxy.count_requests("INCR");
  client.command({"INCR", "INCR"}).check();
  ASSERT_TRUE(works(client));
  EXPECT_EQ(increments.value(), 1);

  proxy.cut();
  client.send({"INCR", "lost"});
  EXPECT_TRUE(eventually([&] { return increments.value() == 2; }));
}

}  // namespace
}  // namespace redgrid::testing
