// The smallest service, whose memory, threads and processor time are measured from outside.
// It says "replied" after its first reply. Then each line of input is a number of locks to hold.

#include <cstddef>
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include <redgrid/client.hpp>
#include <redgrid/collections/map.hpp>
#include <redgrid/locks/lock.hpp>

int main(int /*argc*/, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const redgrid::Client client(argv[1]);
  const redgrid::RMap<std::string, std::string> map(client, "map");
  map.fast_put("key", "value");
  std::puts("replied");

  std::vector<redgrid::LockGuard> guards;
  for (std::size_t count = 0; std::cin >> count;) {
    while (guards.size() < count) {
      guards.push_back(redgrid::RLock(client, "lock:" + std::to_string(guards.size())).acquire());
    }
    bool right = map.get("key") == "value";
    for (const auto& guard : guards) right = right && guard.held();
    std::puts(right ? "held" : "lost");
  }
}
