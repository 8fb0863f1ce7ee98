#include <cstdlib>
#include <iostream>
#include <map>
#include <string>

#include "harness/harness.hpp"

namespace {

auto& workloads() {
  static std::map<std::string, void (*)(bench::Run&)> all;
  return all;
}

}  // namespace

bench::Workloads::Workloads(
    std::initializer_list<std::pair<const std::string, void (*)(Run&)>> named) {
  workloads().insert(named);
}

int main() {
  std::string start;
  std::string name;
  bench::Setup setup;
  while (std::cin >> start >> name >> setup.host >> setup.port >> setup.cluster >> setup.clients >>
         setup.callers_per_client) {
    if (!workloads().contains(name)) {
      std::cerr << "no workload is registered as " << name << '\n';
      return EXIT_FAILURE;
    }
    bench::Run run(setup);
    workloads().at(name)(run);
    for (const auto latency : run.latencies()) std::cout << latency.count() << ' ';
    std::cout << std::endl;
  }
}
