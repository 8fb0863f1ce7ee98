// Runs programs side by side against a new server, and succeeds if they all do.
//   with_redis PROGRAM ARGUMENT... [AND PROGRAM ARGUMENT...]...
// The argument URL stands for the server's.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include <redgrid/testing/process.hpp>
#include <redgrid/testing/redis_server.hpp>

int main(int argc, char** argv) {
  const redgrid::testing::RedisServer server;
  std::vector<std::vector<std::string>> commands(1);
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    if (word == "AND") {
      commands.emplace_back();
    } else {
      commands.back().push_back(word == "URL" ? server.url() : word);
    }
  }
  const std::vector<redgrid::testing::Process> processes(commands.begin(), commands.end());
  const auto succeeds = [](auto& process) { return process.wait(std::chrono::minutes(2)) == 0; };
  return std::ranges::all_of(processes, succeeds) ? EXIT_SUCCESS : EXIT_FAILURE;
}
