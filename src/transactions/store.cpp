#include "transactions/store.hpp"

#include <string>
#include <vector>

#include <redgrid/collections/map_cache_core.hpp>
#include <redgrid/collections/map_core.hpp>
#include <redgrid/collections/set_cache_core.hpp>
#include <redgrid/collections/set_core.hpp>

#include "collections/local_cache/invalidation.hpp"
#include "transactions/unit.hpp"

namespace redgrid::detail::transaction {
namespace {

template <const Command& Plain>
CallBuilder call_of(const Scope& object) {
  return {object, Plain};
}

std::vector<std::string> keys_of(Writes writes) {
  std::vector<std::string> keys;
  keys.reserve(writes.size());
  for (const Entry* entry : writes) keys.emplace_back(entry->key);
  return keys;
}

void add_announcement(const Target& map, Writes writes, StepBuilder& call) {
  const std::vector<std::string> keys = keys_of(writes);
  const std::string record = local_cache::log_record_of(map, keys);
  call.arg(local_cache::channel_of(map)).arg(local_cache::invalidation_of(keys)).arg(record);
  if (!record.empty()) call.key(local_cache::log_of(map));
}

}  // namespace

constexpr Store bucket_store{.name = "bucket", .single = true};
constexpr Store map_store{
    .name = "map", .size = call_of<map::size>, .list = call_of<map::read_all_entries>};
constexpr Store set_store{
    .name = "set", .members = true, .size = call_of<set::size>, .list = call_of<set::read_all>};

constexpr Store local_cached_map_store{
    .name = "local_cached_map",
    .size = map_store.size,
    .list = map_store.list,
    .frame = add_announcement,
    .follow_up = [](const Scope& map, Writes writes) { local_cache::forget(map, keys_of(writes)); },
};

constexpr Store map_cache_store{
    .name = "map_cache",
    .size = call_of<map_cache::size>,
    .list = [](const Scope& cache) { return map_cache::list(cache, "peek"); },
    .frame =
        [](const Target& cache, Writes, StepBuilder& call) {
          for (const std::string& key : map_cache::kind.side_keys(cache)) call.key(key);
        },
    .follow_up = [](const Scope& cache, Writes) { map_cache::sweep_soon(*cache.target); },
};

constexpr Store set_cache_store{
    .name = "set_cache",
    .members = true,
    .size = [](const Scope& cache) { return set_cache::read(cache, "size"); },
    .list = [](const Scope& cache) { return set_cache::read(cache, "all"); },
    .frame = [](const Target& cache, Writes,
                StepBuilder& call) { call.arg(set_cache::expired_channel(cache)); },
    .follow_up = [](const Scope& cache, Writes) { set_cache::sweep_soon(*cache.target); },
};

}  // namespace redgrid::detail::transaction
