#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <redgrid/testing/redis_server.hpp>

namespace redgrid::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

/// Whether a server that sets SO_REUSEADDR, as most do, could take the port.
bool can_bind(std::uint16_t port) {
  const int fd = ::socket(AF_INET, SOCK_STREAM, 0);
  const int yes = 1;
  ::setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  const bool bound = ::bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  ::close(fd);
  return bound;
}

TEST(RedisServer, AnswersWithEveryKindOfReply) {
  RedisServer server;
  const std::string binary("a\0\r\nb", 5);
  EXPECT_EQ(server.command({"RPUSH", "list", binary, ""}).integer(), 2);
  EXPECT_THAT(server.command({"LRANGE", "list", "0", "-1"}).texts(), ElementsAre(binary, ""));
  EXPECT_EQ(server.command({"SCAN", "0"})[1][0].text(), "list");
  EXPECT_TRUE(server.command({"GET", "absent"}).is_nil());
  EXPECT_THAT(server.command({"GET", "list"}).error(), StartsWith("WRONGTYPE"));
  EXPECT_EQ(server.command({"DEBUG", "SLEEP", "0"}).text(), "OK");
}

TEST(RedisServer, ReplyOfAnotherKindThrows) {
  RedisServer server;
  EXPECT_THAT([&] { return server.command({"ECHO", "seven"}).integer(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("\"seven\"")));
  EXPECT_THAT([&] { server.command({"NOSUCH"}).check(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("unknown command")));
}

TEST(RedisServer, ListensOnLoopbackOnly) {
  RedisServer server;
  EXPECT_EQ(server.url(), "redis://127.0.0.1:" + server.info("tcp_port"));
  EXPECT_EQ(server.info("process_id"), std::to_string(server.pid()));
  EXPECT_EQ(server.command({"CONFIG", "GET", "bind"})[1].text(), "127.0.0.1");
}

TEST(RedisServer, KeepsItsPortWhileDown) {
  RedisServer server({.start = false});
  EXPECT_FALSE(can_bind(server.port()));
  EXPECT_THROW(RedisConnection{server.port()}, ConnectionError);

  server.start();
  RedisConnection(server.port()).command({"SET", "key", "value"}).check();
  server.kill();
  EXPECT_FALSE(server.running());
  EXPECT_FALSE(can_bind(server.port()));
  EXPECT_THROW(server.command({"PING"}), ConnectionError);

  server.start();
  EXPECT_EQ(RedisConnection(server.port()).command({"DBSIZE"}).integer(), 0);
}

TEST(RedisServer, RestartClosesConnectionsAndKeepsASnapshot) {
  RedisServer server;
  RedisConnection client(server.port());
  client.command({"SET", "key", "value"}).check();
  server.command({"SAVE"}).check();
  server.restart();
  EXPECT_TRUE(client.closed());
  EXPECT_EQ(server.command({"GET", "key"}).text(), "value");
}

TEST(RedisServer, PausesAndResumes) {
  RedisServer server;
  server.pause();
  EXPECT_FALSE(server.running());
  RedisConnection client(server.port());
  client.send({"PING"});
  EXPECT_FALSE(client.receive(20ms));
  server.resume();
  EXPECT_EQ(client.receive().value().text(), "PONG");
}

TEST(RedisServer, IsObservedWhateverThePasswords) {
  RedisServer server({.config = {"requirepass secret", "user ada on >pw ~ada:* +@all"}});
  RedisConnection client(server.socket_path());
  EXPECT_THAT(client.command({"PING"}).error(), StartsWith("NOAUTH"));
  client.command({"AUTH", "ada", "pw"}).check();
  EXPECT_THAT(client.command({"GET", "key"}).error(), StartsWith("NOPERM"));
  EXPECT_TRUE(server.command({"GET", "key"}).is_nil());
}

TEST(RedisServer, ShowsWhyItDidNotStart) {
  EXPECT_THAT([] { RedisServer({.config = {"no-such-setting yes"}}); },
              ThrowsMessage<std::runtime_error>(HasSubstr("no-such-setting")));
}

TEST(RedisServer, LeavesNoFiles) {
  const auto directory = RedisServer().socket_path().parent_path();
  EXPECT_FALSE(exists(directory));
}

}  // namespace
}  // namespace redgrid::testing
