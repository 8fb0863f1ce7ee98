#include <array>
#include <csignal>
#include <cstdint>
#include <string>

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "examples/example_test.hpp"

namespace redgrid::test {
namespace {

struct Page {
  int status = 0;
  std::string head;
  std::string body;
};

/// One copy of the service. Its client is a bare socket, because Beast is slow to compile.
class Service {
 public:
  explicit Service(Process started) : process(std::move(started)) {
    const std::string line = line_of(process);
    EXPECT_TRUE(line.starts_with("listening on 127.0.0.1:")) << line;
    port_ = static_cast<std::uint16_t>(std::stoi(line.substr(line.rfind(':') + 1)));
  }

  /// Sends bytes, and gives all that comes back until the service closes the connection.
  [[nodiscard]] std::string exchange(const std::string& bytes) const {
    const int fd = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(::connect(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    EXPECT_EQ(::send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
    std::string answer;
    std::array<char, 4096> part{};
    for (ssize_t size = 0; (size = ::read(fd, part.data(), part.size())) > 0;) {
      answer.append(part.begin(), part.begin() + size);
    }
    ::close(fd);
    return answer;
  }

  [[nodiscard]] Page ask(const std::string& what, const std::string& body = "",
                         const std::string& session = "") const {
    const std::string answer =
        exchange(what + " HTTP/1.1\r\nConnection: close\r\nSession: " + session +
                 "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body);
    const std::size_t gap = answer.find("\r\n\r\n");
    return {std::stoi(answer.substr(9, 3)), answer.substr(0, gap), answer.substr(gap + 4)};
  }

  [[nodiscard]] std::string log_in(const std::string& player) const {
    const std::string line = ask("POST /login", player).body;
    return line.substr(0, line.find('\n'));
  }

  Process process;

 private:
  std::uint16_t port_ = 0;
};

class HttpService : public ExampleTest {
 protected:
  Service one{start({"http_service", "0"}, {"REDGRID_TIMEOUT=1s"})};
};

TEST_F(HttpService, CopiesShareSessionsAndTheLeaderboard) {
  const Service two(start({"http_service", "0"}));
  const std::string ada = one.log_in("ada");
  const std::string bob = two.log_in("bob");
  EXPECT_EQ(two.ask("POST /scores", "70", ada).body, "your best yet\n");
  EXPECT_EQ(one.ask("POST /scores", "90", bob).body, "your best yet\n");
  EXPECT_EQ(one.ask("POST /scores", "50", ada).body, "you have done better\n");
  EXPECT_EQ(two.ask("GET /leaderboard").body, "bob 90\nada 70\n");
  for (const char* key :
       {"redisson__timeout__set:{game:sessions}", "redisson__idle__set:{game:sessions}"}) {
    EXPECT_EQ(server.command({"ZCARD", key}).integer(), 2) << key;
  }
}

TEST_F(HttpService, CopiesShareEachPlayersLimit) {
  const Service two(start({"http_service", "0"}));
  const std::string ada = one.log_in("ada");
  for (int i = 0; i < 5; ++i) EXPECT_EQ(one.ask("POST /scores", "1", ada).status, 200);
  const Page refusal = two.ask("POST /scores", "99", ada);
  EXPECT_EQ(refusal.status, 429);
  EXPECT_NE(refusal.head.find("Retry-After: "), std::string::npos) << refusal.head;
  EXPECT_EQ(two.ask("POST /scores", "2", two.log_in("bob")).status, 200);
  EXPECT_EQ(one.ask("GET /leaderboard").body, "bob 2\nada 1\n");
}

TEST_F(HttpService, RefusesBadRequests) {
  EXPECT_EQ(one.exchange("not http\r\n\r\n"), "");
  EXPECT_EQ(one.ask("POST /login", "a}b").status, 400);
  EXPECT_EQ(one.ask("POST /scores", "1").status, 403);
  EXPECT_EQ(one.ask("POST /scores", "1", "unknown").status, 403);
  EXPECT_EQ(one.ask("POST /scores", "1x", one.log_in("ada")).status, 400);
  EXPECT_EQ(one.ask("GET /scores").status, 404);
}

TEST_F(HttpService, KeepsAConnectionForSeveralRequests) {
  const std::string answers =
      one.exchange("GET /leaderboard HTTP/1.1\r\n\r\nGET /x HTTP/1.1\r\nConnection: close\r\n\r\n");
  EXPECT_TRUE(answers.starts_with("HTTP/1.1 200")) << answers;
  EXPECT_TRUE(answers.ends_with("no such page\n")) << answers;
}

TEST_F(HttpService, RidesOutAnOutageAndCountsIt) {
  const auto shows = [&](std::string_view sample) {
    return one.ask("GET /metrics").body.contains(sample);
  };
  EXPECT_TRUE(shows("\nredgrid_reconnects_total 0\n"));
  server.kill();
  EXPECT_EQ(one.ask("GET /leaderboard").status, 503);
  EXPECT_TRUE(shows("\nredgrid_command_errors_total{"));
  server.start();
  EXPECT_TRUE(eventually([&] { return one.ask("GET /leaderboard").status == 200; }, patience));
  EXPECT_TRUE(shows("\nredgrid_reconnects_total 1\n"));

  one.process.signal(SIGTERM);
  EXPECT_EQ(one.process.wait(patience), 0);
}

}  // namespace
}  // namespace redgrid::test
