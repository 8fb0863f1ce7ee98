#include <string>

#include <redgrid/metrics.hpp>

#include "support/failures.hpp"

namespace redgrid::test {
namespace {

TEST(Prometheus, EveryNumberHasItsLine) {
  Metrics snapshot;
  snapshot.commands = {.latency{}, .requests = 1, .retries = 2, .errors{{Errc::wrong_type, 3}}};
  snapshot.servers = {{"a:1", false, true}, {"b:2", true, false}};
  snapshot.reconnects = 4;
  snapshot.failovers = 5;
  snapshot.backlog = 6;
  snapshot.backlog_bytes = 7;
  snapshot.waits["RLock"] = {8, {.buckets{9}}};
  snapshot.holds["RLock"] = {10, 11, 12, 13, 1500ms, {.buckets{14}}};
  snapshot.permits_in_use = 15;
  snapshot.cache_hits = 16;
  snapshot.cache_misses = 17;
  snapshot.leader_terms = 18;
  snapshot.leader_skips = 19;

  const std::string text = to_prometheus(snapshot);
  for (const std::string line : {
           "requests_total 1",
           "command_retries_total 2",
           R"(command_errors_total{code="wrong_type"} 3)",
           R"(server_connected{server="a:1",role="master"} 1)",
           R"(server_connected{server="b:2",role="replica"} 0)",
           "reconnects_total 4",
           "failovers_total 5",
           "backlog_calls 6",
           "backlog_bytes 7",
           R"(waiters{type="RLock"} 8)",
           R"(wait_duration_seconds_count{type="RLock"} 9)",
           R"(holds_granted_total{type="RLock"} 10)",
           R"(holds_lost_total{type="RLock"} 11)",
           R"(renewal_failures_total{type="RLock"} 12)",
           R"(holds{type="RLock"} 13)",
           R"(shortest_lease_seconds{type="RLock"} 1.5)",
           R"(hold_duration_seconds_count{type="RLock"} 14)",
           "permits_in_use 15",
           "cache_hits_total 16",
           "cache_misses_total 17",
           "leader_terms_total 18",
           "leader_skips_total 19",
       }) {
    EXPECT_TRUE(mentions(text, "\nredgrid_" + line + '\n'));
  }
}

TEST(Prometheus, BucketsAreCumulative) {
  Metrics snapshot;
  snapshot.commands.latency = {.buckets{1, 0, 2}, .sum = 250ms};
  snapshot.commands.latency.buckets.back() = 4;
  const std::string text = to_prometheus(snapshot);
  EXPECT_TRUE(mentions(text, "# TYPE redgrid_command_duration_seconds histogram\n"));
  for (const std::string line :
       {R"(bucket{le="5e-05"} 1)", R"(bucket{le="0.0001"} 3)", R"(bucket{le="300"} 3)",
        R"(bucket{le="+Inf"} 7)", "sum 0.25", "count 7"}) {
    EXPECT_TRUE(mentions(text, "\nredgrid_command_duration_seconds_" + line + '\n'));
  }
}

TEST(Prometheus, ClientsShareEachMetricAndTheirNamesAreEscaped) {
  const std::string text = to_prometheus({{"a", Metrics()}, {"b\"\\\n", Metrics()}});
  EXPECT_TRUE(mentions(text, R"(# TYPE redgrid_failovers_total counter
redgrid_failovers_total{client="a"} 0
redgrid_failovers_total{client="b\"\\\n"} 0
)"));
  EXPECT_EQ(text.find("# TYPE redgrid_failovers"), text.rfind("# TYPE redgrid_failovers"));
}

}  // namespace
}  // namespace redgrid::test
