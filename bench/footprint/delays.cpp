// How late things happen.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <redgrid/client.hpp>
#include <redgrid/collections/map_cache.hpp>
#include <redgrid/queues/blocking_queue.hpp>
#include <redgrid/queues/delayed_queue.hpp>
#include <redgrid/testing/cluster.hpp>
#include <redgrid/testing/eventually.hpp>
#include <redgrid/testing/sentinel_group.hpp>
#include <redgrid/values/bucket.hpp>

#include "driver/machine.hpp"
#include "footprint/figure.hpp"

namespace bench::footprint {
namespace {

using namespace std::chrono_literals;
using redgrid::testing::eventually;
using redgrid::testing::RedisServer;
using Cache = redgrid::RMapCache<std::string, std::string>;

constexpr auto key = "key";

bool is_master(RedisServer* node) try {
  return node->info("role") == "master";
} catch (const redgrid::testing::ConnectionError&) {
  return false;  // a Sentinel closes the connections of a server that it changes
}

/// Kills the master under a writer. The clock starts when an heir first calls itself master.
Figures failover(const char* layout, redgrid::Config config, RedisServer& master,
                 const std::vector<RedisServer*>& heirs) {
  config.log_level = redgrid::LogLevel::error;
  const redgrid::RBucket<int> bucket(redgrid::Client(config), key);
  bucket.set(0);
  master.kill();
  std::atomic<Clock::time_point> written{};
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !bucket.async().set(1).result()) {
      std::this_thread::sleep_for(1ms);
    }
    written = Clock::now();
  });
  require(eventually([&] { return std::ranges::any_of(heirs, is_master); }, 1min), "no promotion");
  const auto promoted = Clock::now();
  require(eventually([&] { return written.load() != Clock::time_point(); }, 1min), "no recovery");
  const Seconds late = std::max(written.load(), promoted) - promoted;
  return {{fmt::format("Calls succeed after a promotion: {}", layout), late.count(), "s", 1}};
}

}  // namespace

Figures sentinel_failover(const Setting& setting) {
  redgrid::testing::SentinelGroup group;
  pin_to(setting.client_core);
  RedisServer& master = group.master();
  std::vector<RedisServer*> heirs;
  for (RedisServer& node : group.nodes()) {
    if (&node != &master) heirs.push_back(&node);
  }
  const auto url = fmt::format("redis+sentinel://{}/{}", group.sentinels().front().address(),
                               redgrid::testing::SentinelGroup::master_name);
  return failover("Sentinel", redgrid::Config::from_url(url), master, heirs);
}

Figures cluster_failover(const Setting& setting) {
  redgrid::testing::Cluster cluster({.replicas = true});
  pin_to(setting.client_core);
  RedisServer& master = cluster.owner(key);
  auto config = redgrid::Config::from_url(master.url());
  config.mode = redgrid::Mode::cluster;
  return failover("Cluster", config, master, {&cluster.replica_of(master)});
}

// The writer shuts down, so the listener has to find each deadline by itself.
Figures expired_event(const Setting& setting) {
  const RedisServer server;
  pin_to(setting.client_core);
  const std::size_t count = setting.sized(20UL, 1UL);
  std::vector<Clock::time_point> due(count);
  std::vector<Clock::time_point> heard(count);
  std::atomic<std::size_t> events = 0;
  const auto subscription = Cache(redgrid::Client(server.url()), "cache")
                                .on_expired([&](const std::string& name, const std::string&) {
                                  heard.at(std::stoul(name)) = Clock::now();
                                  ++events;
                                });
  for (std::size_t i = 0; i < count; ++i) {
    const Cache cache(redgrid::Client(server.url()), "cache");
    due[i] = Clock::now() + 20ms;
    cache.fast_put(std::to_string(i), "value", redgrid::Ttl{20ms});
    std::this_thread::sleep_for(70ms);
  }
  require(eventually([&] { return events == count; }), "an event is missing");
  Seconds latest{};
  for (std::size_t i = 0; i < count; ++i) latest = std::max<Seconds>(latest, heard[i] - due[i]);
  return {{"A cache entry's expired event, latest", latest.count(), "s late", 1}};
}

Figures mass_expiry(const Setting& setting) {
  RedisServer server({.config = {"slowlog-log-slower-than 100", "slowlog-max-len 100000"}});
  pin_to(setting.client_core);
  const Cache cache(redgrid::Client(server.url()), "cache");
  const std::size_t count = setting.sized(1'000'000UL, 2'000UL);
  const auto due = Clock::now() + setting.sized(6s, 1s);
  std::vector<std::pair<std::string, std::string>> entries(1'000, {"", std::string(64, 'v')});
  for (std::size_t filled = 0; filled < count;) {
    for (auto& entry : entries) entry.first = "key:" + std::to_string(filled++);
    require(Clock::now() + 1ms < due, "the cache was not filled in time");
    cache.put_all(entries, redgrid::Ttl{due - Clock::now()});
  }
  server.command({"SLOWLOG", "RESET"}).check();
  std::this_thread::sleep_until(due);
  require(eventually([&] { return server.command({"HLEN", "cache"}).integer() == 0; }, 5min),
          "entries remain");
  const Seconds took = Clock::now() - due;
  std::chrono::microseconds longest{};
  for (const auto& entry : server.command({"SLOWLOG", "GET", "100000"}).elements()) {
    longest = std::max(longest, std::chrono::microseconds(entry[2].integer()));
  }
  return {{fmt::format("Sweeping {} entries that expire together", count), took.count(), "s", 30},
          {"The longest command meanwhile", Milliseconds(longest).count(), "ms", 10}};
}

Figures delayed_arrival(const Setting& setting) {
  const RedisServer server;
  pin_to(setting.client_core);
  const redgrid::RBlockingQueue<int> jobs(redgrid::Client(server.url()), "jobs");
  const redgrid::RDelayedQueue later(redgrid::RQueue<int>(redgrid::Client(server.url()), "jobs"));
  std::vector<double> lateness;
  for (int i = 0; i < setting.sized(30, 2); ++i) {
    const auto delay = 10ms + 3ms * i;
    const auto due = Clock::now() + delay;
    later.offer(i, redgrid::Delay{delay});
    require(jobs.poll(5s) == i, "an element is missing");
    lateness.push_back(Milliseconds(Clock::now() - due).count());
  }
  const auto early = std::ranges::count_if(lateness, [](double late) { return late < 0; });
  return {{"A delayed element's arrival, latest", std::ranges::max(lateness), "ms late", 20},
          {"Elements that came early", static_cast<double>(early), "", 0}};
}

}  // namespace bench::footprint
