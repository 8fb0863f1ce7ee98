// The local cached map.

#include <string>

#include "redgrid/objects.hpp"

namespace bench {
namespace {

void hit(Run& run) {
  const redgrid::RLocalCachedMap<std::string, std::string> map(connect(run), "map");
  map.put_all(entries());
  map.preload_cache();
  check(map.cached_keys().size() == entry_count);
  run.threads([&](Caller& caller) {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      check(map.get(key) == value);
    }
  });
}

const Workloads workloads{{"localcache", hit}};

}  // namespace
}  // namespace bench
