// Collections, caches and values.

#include <chrono>

#include <redgrid/collections/list.hpp>
#include <redgrid/collections/local_cached_map.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/collections/multimap.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>
#include <redgrid/collections/set.hpp>
#include <redgrid/collections/set_cache.hpp>
#include <redgrid/collections/sharded_map.hpp>
#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bit_set.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/hyper_log_log.hpp>
#include <redgrid/values/id_generator.hpp>

#include "sweep/subject.hpp"

namespace bench::sweep {
namespace {

using enum View;
using std::string;

const redgrid::Ttl an_hour{std::chrono::hours(1)};

Subject set(const Stage& stage) {
  const Objects<redgrid::RSet<string>> sets(stage);
  const Call add = sets.call(METHOD(add(item.value)), yes);
  return {.fill = {.calls = {add}},
          .operations = {{"contains",
                          {sets.call(METHOD(contains(item.value)), yes)},
                          "SISMEMBER $o $v"},
                         {"add+remove",
                          {add, sets.call(METHOD(remove(item.value)), yes)},
                          "SADD $o $v | SREM $o $v",
                          Pick::absent}},
          .intact = sets.full(stage)};
}

Subject list(const Stage& stage) {
  const Objects<redgrid::RList<string>> lists(stage);
  return {.fill = {.calls = {lists.call<async>(METHOD(add(item.value)))}},
          .operations = {{"get", {lists.call(METHOD(get(item.index)), same<>)}, "LINDEX $o $i ="},
                         {"set",
                          {lists.call(METHOD(set(item.index, item.value)), same<>)},
                          "LINDEX $o $i = ; LSET $o $i $v"}},
          .intact = lists.full(stage)};
}

Subject scored(const Stage& stage) {
  const Objects<redgrid::RScoredSortedSet<string>> sets(stage);
  const Call add = sets.call(METHOD(add(static_cast<double>(item.index), item.value)));
  const auto in_place = [](const auto& rank, const Item& item) { return rank == item.index; };
  return {.fill = {.calls = {add}},
          .operations = {{"rank", {sets.call(METHOD(rank(item.value)), in_place)}, "ZRANK $o $v"},
                         {"add", {add}, "ZADD $o $i $v"},
                         {"add+poll_last",
                          {add, sets.call(METHOD(poll_last()), yes)},
                          "ZADD $o $i $v | ZPOPMAX $o",
                          Pick::fresh}},
          .intact = sets.full(stage)};
}

Subject multimap(const Stage& stage) {
  const Objects<redgrid::RSetMultimap<string, string>> maps(stage);
  const Call put = maps.call(METHOD(put("key", item.value)), yes);
  return {.fill = {.calls = {put}, .plain = "SADD $p $v"},
          .operations = {{"contains_entry",
                          {maps.call(METHOD(contains_entry("key", item.value)), yes)},
                          "SISMEMBER $p $v"},
                         {"put+remove",
                          {put, maps.call(METHOD(remove("key", item.value)), yes)},
                          "SADD $p $v | SREM $p $v",
                          Pick::absent}},
          .intact = maps.full(stage)};
}

Subject map_cache(const Stage& stage) {
  const Objects<redgrid::RMapCache<string, string>> maps(stage);
  const Call put = maps.call(METHOD(fast_put(item.key, item.value, an_hour)));
  constexpr auto plain_put = "HSET $p $k $v ; ZADD $q 1 $k";
  return {.fill = {.calls = {put}, .plain = plain_put},
          .operations = {{"get",
                          {maps.call(METHOD(get(item.key)), same<>)},
                          "HGET $p $k = ; ZSCORE $q $k"},
                         {"fast_put", {put}, plain_put},
                         {"size", {maps.call<blocking>(METHOD(size()), yes)}, "HLEN $p"}},
          .intact = maps.full(stage)};
}

Subject set_cache(const Stage& stage) {
  const Objects<redgrid::RSetCache<string>> sets(stage);
  const Call add = sets.call(METHOD(add(item.value, an_hour)));
  return {
      .fill = {.calls = {add}, .plain = "ZADD $p $i $v"},
      .operations = {{"contains", {sets.call(METHOD(contains(item.value)), yes)}, "ZSCORE $p $v"},
                     {"add", {add}, "ZADD $p $i $v"}},
      .intact = sets.full(stage)};
}

template <class Map>
Subject other_map(const Stage& stage) {
  const Objects<Map> maps(stage);
  const Call put = maps.call(METHOD(fast_put(item.key, item.value)));
  return {.fill = {.calls = {put}, .plain = "HSET $p $k $v"},
          .operations = {{"get", {maps.call(METHOD(get(item.key)), same<>)}, "HGET $p $k ="},
                         {"fast_put", {put}, "HSET $p $k $v"}},
          .intact = maps.full(stage)};
}

Subject counter(const Stage& stage) {
  const Objects<redgrid::RAtomicLong> counters(stage);
  return {
      .operations = {{"increment", {counters.call(METHOD(increment_and_get()), yes)}, "INCR $p"}}};
}

Subject id_generator(const Stage& stage) {
  const Objects<redgrid::RIdGenerator> generators(stage);
  return {.prepare = {.calls = {generators.call<async>(METHOD(try_init(1, 5'000)), yes)}},
          .operations = {{"next_id", {generators.call<async>(METHOD(next_id()), yes)}, "INCR $p"}}};
}

Subject bit_set(const Stage& stage) {
  const Objects<redgrid::RBitSet> sets(stage);
  return {.fill = {.calls = {sets.call<async>(METHOD(set(item.index)))}},
          .operations = {{"get", {sets.call(METHOD(get(item.index)), yes)}, "GETBIT $o $i"},
                         {"set", {sets.call(METHOD(set(item.index)), yes)}, "SETBIT $o $i 1"}}};
}

// The plain commands touch seven bits, as a filter with 1% of false claims does.
Subject bloom(const Stage& stage) {
  const Objects<redgrid::RBloomFilter<string>> filters(stage);
  const auto init = [size = std::max(stage.shape.elements, 100UL)](const auto& filter, Item&) {
    return filter.try_init(static_cast<std::int64_t>(size), 0.01);
  };
  const Call add = filters.call(METHOD(add(item.value)));
  return {.prepare = {.calls = {filters.call<async>(init, yes)}},
          .operations = {{"add+contains",
                          {add, filters.call(METHOD(contains(item.value)), yes)},
                          "BITFIELD $p SET u1 $i 1 SET u1 1 1 SET u1 2 1 SET u1 3 1 SET u1 4 1 "
                          "SET u1 5 1 SET u1 6 1 | BITFIELD $p GET u1 $i GET u1 1 GET u1 2 "
                          "GET u1 3 GET u1 4 GET u1 5 GET u1 6"}}};
}

Subject hyper_log_log(const Stage& stage) {
  const Objects<redgrid::RHyperLogLog<string>> logs(stage);
  const Call add = logs.call(METHOD(add(item.value)));
  return {.fill = {.calls = {add}},
          .operations = {{"add", {add}, "PFADD $o $v"},
                         {"count", {logs.call(METHOD(count()), yes)}, "PFCOUNT $o"}}};
}

}  // namespace

std::vector<Kind> collection_kinds() {
  return {{"set", Holds::values, set},
          {"list", Holds::values, list},
          {"scored", Holds::values, scored},
          {"multimap", Holds::values, multimap},
          {"mapcache", Holds::values, map_cache},
          {"setcache", Holds::values, set_cache},
          {"localcache", Holds::values, other_map<redgrid::RLocalCachedMap<string, string>>},
          {"sharded", Holds::values, other_map<redgrid::RShardedMap<string, string>>},
          {"counter", Holds::nothing, counter},
          {"ids", Holds::nothing, id_generator},
          {"bitset", Holds::numbers, bit_set},
          {"bloom", Holds::values, bloom},
          {"hyperloglog", Holds::values, hyper_log_log}};
}

}  // namespace bench::sweep
