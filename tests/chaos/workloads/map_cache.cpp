#include <string>
#include <thread>

#include <redgrid/collections/map_cache.hpp>

#include "chaos/client/workload.hpp"

namespace redgrid::chaos::map_cache_workload {
namespace {

/// Every key is new, so the cache stays small only if it is swept.
bool step(Worker& worker) {
  const RMapCache<std::string, int> cache(worker.client, worker.name);
  const std::string id = worker.fresh_id();
  const auto ttl = worker.dice.millis(50, 400);
  cache.fast_put(id, 1, Ttl{worker.site.broken ? ttl + 1h : ttl});
  Event entry{.kind = Kind::entry, .object = worker.name, .id = id, .limit = ttl.count()};

  std::this_thread::sleep_for(ttl + worker.dice.millis(-50, 20));
  entry.end = now();
  if (cache.get(id)) worker.site.history.record(entry);
  return true;
}

const Enlisted enlisted({.name = "map-cache", .step = step});

}  // namespace
}  // namespace redgrid::chaos::map_cache_workload
