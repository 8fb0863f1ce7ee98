// Runs a program with the URL of a new server as its last argument, and exits as it does.

#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include <redgrid/testing/process.hpp>
#include <redgrid/testing/redis_server.hpp>

int main(int argc, char** argv) {
  const redgrid::testing::RedisServer server;
  std::vector<std::string> command(argv + 1, argv + argc);
  command.push_back(server.url());
  return redgrid::testing::Process(command).wait(std::chrono::minutes(1)).value_or(EXIT_FAILURE);
}
