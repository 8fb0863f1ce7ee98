#include <algorithm>
#include <string>
#include <vector>

#include <redgrid/collections/local_cached_map.hpp>

#include "chaos/client/workload.hpp"
#include "chaos/patience.hpp"

namespace redgrid::chaos::local_cache_workload {
namespace {

using Cache = RLocalCachedMap<int, std::string>;
using Map = RMap<int, std::string>;

/// So many that a stale copy is seldom repaired by a later write before the round ends.
constexpr int key_count = 100;

Cache open(const Worker& worker) {
  const bool updates = worker.name == "local-cache-update";
  return {worker.client,
          worker.name,
          {.sync_strategy = updates ? SyncStrategy::update : SyncStrategy::invalidate}};
}

bool step(Worker& worker) {
  const Cache cache = open(worker);
  const int key = worker.dice.between(1, worker.site.broken ? 1 : key_count);
  if (worker.site.broken) {
    Map(worker.client, worker.name).fast_put(key, worker.fresh_id());
  } else if (worker.dice.one_in(8)) {
    cache.remove(key);
  } else {
    cache.fast_put(key, worker.fresh_id());
  }
  std::vector<int> keys{key};
  while (keys.size() < 20) keys.push_back(worker.dice.between(1, key_count));
  static_cast<void>(cache.get_all(keys));
  return true;
}

void inspect(Worker& worker) {
  const Cache cache = open(worker);
  Event copies{.kind = Kind::copies, .object = worker.name, .id = worker.site.name};
  patiently(worker.site.broken ? 100ms : 30s, [&] {
    const auto stored = Map(worker.client, worker.name).read_all_map();
    const auto cached = cache.get_all(cache.cached_keys());
    copies.limit = std::ssize(cached);
    copies.value = std::ranges::count_if(cached, [&](const auto& copy) {
      return !stored.contains(copy.first) || stored.at(copy.first) != copy.second;
    });
    return copies.value == 0;
  });
  worker.site.history.record(copies);
}

const Enlisted invalidating({.name = "local-cache", .step = step, .inspect = inspect});
const Enlisted updating({.name = "local-cache-update", .step = step, .inspect = inspect});

}  // namespace
}  // namespace redgrid::chaos::local_cache_workload
