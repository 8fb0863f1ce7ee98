#include "report.hpp"

#include <cstdio>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "standing.hpp"

namespace bench {

void print_result(const Row& row, const std::string& contender, const Result& result) {
  fmt::print("{:<25}{:<9}{:>8}/s  client {:>6.2f}  server {:>6.2f}  p50 {:>7.1f}  p99 {:>8.1f} us",
             row.name, contender, speed(result.ops_per_s), result.client_us, result.server_us,
             result.p50_us, result.p99_us);
  if (result.least_share) fmt::print("  least share {:.2f}", *result.least_share);
  fmt::print("\n");
  std::fflush(stdout);
}

void print_absence(const Row& row, const std::string& contender, const std::string& reason) {
  fmt::print("{:<25}{:<9} {}\n", row.name, contender, reason);
  std::fflush(stdout);
}

void print_ratios(const std::vector<Row>& rows, const Results& measured, const Results& earlier) {
  constexpr auto columns = "{:<25}{:>9}{:>10} {:<9}{:>7}{:>8}{:>9}  {}\n";
  fmt::print("\n");
  fmt::print(columns, "row", "redgrid ", "peer ", "", "ratio", "target", "reached", "verdict");
  Results results = measured;
  results.insert(earlier.begin(), earlier.end());
  int met = 0;
  for (const Row& row : rows) {
    const Standing standing(row, results);
    const auto cell = [&](const std::string& contender) -> std::string {
      const Result* result = standing.of(contender);
      if (!result) return "missing ";
      return speed(result->ops_per_s) + (measured.contains({row.name, contender}) ? ' ' : '*');
    };
    const auto ratio = standing.ratio();
    const auto faults = standing.faults();
    if (faults.empty()) ++met;
    fmt::print(columns, row.name, cell("redgrid"), cell(row.peers.front()), row.peers.front(),
               ratio ? fmt::format("{:.2f}x", *ratio) : "", fmt::format("{}x", row.target),
               ratio ? fmt::format("{:.0f}%", 100 * *ratio / row.target) : "",
               faults.empty() ? "ok" : fmt::to_string(fmt::join(faults, ", ")));
  }
  fmt::print(
      "\n{} of {} rows meet their targets, with a p99 and a server time within Redisson's.\n", met,
      rows.size());
  if (!earlier.empty()) {
    fmt::print(
        "* From an earlier run, as are the p99 and server time of a contender not run.\n"
        "  Only ratios within one run count.\n");
  }
}

}  // namespace bench
