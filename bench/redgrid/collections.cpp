// The sorted set, and iteration over a map.

#include <cstddef>
#include <cstdint>
#include <string>

#include <redgrid/asio.hpp>
#include <redgrid/collections/scored_sorted_set.hpp>

#include "harness/coroutines.hpp"
#include "redgrid/objects.hpp"

namespace bench {
namespace {

void scored(Run& run) {
  const redgrid::RScoredSortedSet<std::string> scores(connect(run), "scores");
  const auto async = scores.async();
  coroutines(run, [&](Caller& caller) -> Coroutine {
    while (caller.next()) {
      const double score =
          co_await async.add_score(caller.entry().first, 1)(boost::asio::use_awaitable);
      check(score >= 1);
    }
  });
  double sum = 0;
  for (const auto& entry : scores) sum += entry.score;
  check(static_cast<std::uint64_t>(sum) == run.total());
}

void iterate(Run& run) {
  const Map map = filled_map(run);
  run.threads([&](Caller& caller) {
    while (caller.next(entry_count)) {
      std::size_t bytes = 0;
      for (const auto& entry : map) bytes += entry.second.size();
      check(bytes == entry_count * one_value().size());
    }
  });
}

const Workloads workloads{{"scored.async", scored}, {"iterate", iterate}};

}  // namespace
}  // namespace bench
