#include <cstdlib>

#include <redgrid/testing/redis_server.hpp>

int main() {
  redgrid::testing::RedisServer server;
  return server.command({"PING"}).text() == "PONG" ? EXIT_SUCCESS : EXIT_FAILURE;
}
