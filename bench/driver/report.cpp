#include "report.hpp"

#include <cstdio>
#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bench {
namespace {

constexpr double least_fair_share = 0.5;

std::string speed(double ops_per_s) {
  if (ops_per_s >= 1e6) return fmt::format("{:.2f}M", ops_per_s / 1e6);
  return fmt::format("{:.1f}k", ops_per_s / 1e3);
}

/// One row's figures, from this run or else from an earlier one.
class Figures {
 public:
  Figures(const Row& row, const Results& measured, const Results& earlier)
      : row_(row), measured_(measured), earlier_(earlier) {}

  [[nodiscard]] const Result* of(const std::string& contender) const {
    for (const Results* results : {&measured_, &earlier_}) {
      const auto found = results->find({row_.name, contender});
      if (found != results->end()) return &found->second;
    }
    return nullptr;
  }

  [[nodiscard]] std::string cell(const std::string& contender) const {
    const Result* result = of(contender);
    if (!result) return "missing ";
    return speed(result->ops_per_s) + (measured_.contains({row_.name, contender}) ? ' ' : '*');
  }

  [[nodiscard]] std::optional<double> ratio() const {
    const Result* ours = of("redgrid");
    const Result* peer = of(row_.peers.front());
    if (!ours || !peer) return std::nullopt;
    return ours->ops_per_s / peer->ops_per_s;
  }

  /// All that keeps the row from meeting its target.
  [[nodiscard]] std::vector<std::string> faults() const {
    std::vector<std::string> found;
    for (const auto& contender : row_.contenders()) {
      const bool needed =
          contender == "redgrid" || contender == "redisson" || contender == row_.peers.front();
      if (needed && !of(contender)) found.push_back(contender + " missing");
    }
    const Result* ours = of("redgrid");
    if (!ours) return found;
    if (ratio().value_or(row_.target) < row_.target) found.emplace_back("too slow");
    if (ours->least_share.value_or(1) < least_fair_share) found.emplace_back("a client starves");
    if (const Result* redisson = of("redisson")) {
      if (ours->p99_us > redisson->p99_us) found.emplace_back("p99 above Redisson's");
      if (ours->server_us > redisson->server_us && !row_.pays_for_receipt) {
        found.emplace_back("server time above Redisson's");
      }
    }
    return found;
  }

 private:
  const Row& row_;
  const Results& measured_;
  const Results& earlier_;
};

}  // namespace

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
  int met = 0;
  for (const Row& row : rows) {
    const Figures figures(row, measured, earlier);
    const auto ratio = figures.ratio();
    const auto faults = figures.faults();
    if (faults.empty()) ++met;
    fmt::print(columns, row.name, figures.cell("redgrid"), figures.cell(row.peers.front()),
               row.peers.front(), ratio ? fmt::format("{:.2f}x", *ratio) : "",
               fmt::format("{}x", row.target),
               ratio ? fmt::format("{:.0f}%", 100 * *ratio / row.target) : "",
               faults.empty() ? "ok" : fmt::to_string(fmt::join(faults, ", ")));
  }
  fmt::print("\n{} of {} rows meet their targets.\n", met, rows.size());
  if (!earlier.empty()) {
    fmt::print(
        "* From an earlier run, as are the p99 and server time of a contender not run.\n"
        "  Only ratios within one run count.\n");
  }
}

}  // namespace bench
