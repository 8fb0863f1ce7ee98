// The map cache, from Asio coroutines.

#include <chrono>
#include <string>

#include <redgrid/asio.hpp>
#include <redgrid/collections/map_cache.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;
using Cache = redgrid::RMapCache<std::string, std::string>;

constexpr redgrid::Ttl ttl{std::chrono::hours(1)};

void put(Run& run) {
  const auto cache = Cache(connect(run), "cache").async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      co_await cache.fast_put(key, value, ttl)(use_awaitable);
    }
  });
  const auto written = cache.read_all_keys().get();
  check(!written.empty() && cache.remain_time_to_live(written.front()).get().has_value());
}

void get(Run& run) {
  const auto cache = Cache(connect(run), "cache").async();
  cache.put_all(entries(), ttl).get();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const auto& [key, value] = caller.entry();
      const auto found = co_await cache.get(key)(use_awaitable);
      check(found == value);
    }
  });
}

const Workloads workloads{{"mapcache.put.async", put}, {"mapcache.get.async", get}};

}  // namespace
}  // namespace bench
