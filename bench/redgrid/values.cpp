// Buckets, a counter and a Bloom filter, from Asio coroutines.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <redgrid/asio.hpp>
#include <redgrid/values/atomic.hpp>
#include <redgrid/values/bloom_filter.hpp>
#include <redgrid/values/bucket.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

using boost::asio::use_awaitable;

void bucket(Run& run) {
  const redgrid::Client client = connect(run);
  std::vector<redgrid::RBucket<std::string, redgrid::view::Async>> buckets;
  for (const auto& [key, value] : entries()) {
    buckets.push_back(redgrid::RBucket<std::string>(client, key).async());
    buckets.back().set(value).get();
  }
  const Entry* const first = entries().data();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    for (std::size_t pass = caller.index(); caller.next(); ++pass) {
      const Entry& entry = caller.entry();
      const auto& chosen = buckets[static_cast<std::size_t>(&entry - first)];
      if (pass % 10 == 0) {
        auto written = chosen.set(entry.second);
        co_await written(use_awaitable);
      } else {
        const auto found = co_await chosen.get()(use_awaitable);
        check(found == entry.second);
      }
    }
  });
}

void counter(Run& run) {
  const auto counter = redgrid::RAtomicLong(connect(run), "counter").async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    for (std::int64_t last = 0; caller.next();) {
      const std::int64_t sum = co_await counter.increment_and_get()(use_awaitable);
      check(sum > last);
      last = sum;
    }
  });
  check(static_cast<std::uint64_t>(counter.get().get()) == run.total());
}

void bloom(Run& run) {
  const auto filter = redgrid::RBloomFilter<std::string>(connect(run), "bloom").async();
  check(filter.try_init(1'000'000, 0.01).get());
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const std::string& value = caller.entry().first;
      co_await filter.add(value)(use_awaitable);
      if (!caller.next()) break;
      const bool found = co_await filter.contains(value)(use_awaitable);
      check(found);
    }
  });
}

const Workloads workloads{
    {"bucket.async", bucket},
    {"counter.async", counter},
    {"bloom.async", bloom},
};

}  // namespace
}  // namespace bench
