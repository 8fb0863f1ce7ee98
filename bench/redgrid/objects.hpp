#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <redgrid/redgrid.hpp>

#include "harness/harness.hpp"

/// The clients and objects that several workloads begin with.
namespace bench {

using Map = redgrid::RMap<std::string, std::string>;
using Queue = redgrid::RBlockingQueue<std::string>;

/// A new client with the default settings.
inline redgrid::Client connect(const Run& run) {
  auto config = redgrid::Config::from_url(run.setup().url());
  if (run.setup().cluster) config.mode = redgrid::Mode::cluster;
  return redgrid::Client(config);
}

/// One for each of the row's clients.
inline std::vector<redgrid::Client> connect_all(const Run& run) {
  std::vector<redgrid::Client> clients;
  while (clients.size() < run.setup().clients) clients.push_back(connect(run));
  return clients;
}

inline const std::string& one_value() { return entries().front().second; }

inline Map filled_map(const Run& run) {
  Map map(connect(run), "map");
  map.put_all(entries());
  return map;
}

inline redgrid::RRateLimiter generous_limiter(const Run& run) {
  redgrid::RRateLimiter limiter(connect(run), "limiter");
  check(limiter.try_set_rate(redgrid::RateType::overall, 100'000'000, std::chrono::seconds(1)));
  return limiter;
}

template <class Lock = redgrid::RLock>
void take_turns(Caller& caller, const Lock& lock) {
  while (caller.next()) {
    lock.lock();
    check(lock.unlock());
  }
}

}  // namespace bench
