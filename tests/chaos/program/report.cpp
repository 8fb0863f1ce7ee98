#include "chaos/program/report.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include <fmt/format.h>

#include <redgrid/error.hpp>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {
namespace {

using Histories = std::map<std::string, History>;
/// By row, and then by deployment.
using Cells = std::map<std::string, std::map<std::string, std::string>>;

void print_table(const std::string& title, const Histories& histories, Cells cells) {
  fmt::print("\n{:<44}", title);
  for (const auto& [deployment, history] : histories) fmt::print("{:>16}", deployment);
  for (auto& [row, values] : cells) {
    fmt::print("\n  {:<42}", row);
    for (const auto& [deployment, history] : histories) fmt::print("{:>16}", values[deployment]);
  }
  fmt::print("\n");
}

using Row = std::function<std::pair<std::string, std::int64_t>(const Event&)>;

Cells sums(const Histories& histories, Kind kind, const Row& row_and_amount) {
  Cells cells;
  for (const auto& [deployment, history] : histories) {
    std::map<std::string, std::int64_t> totals;
    for (const Event& event : history.all(kind)) {
      const auto [row, amount] = row_and_amount(event);
      totals[row] += amount;
    }
    for (const auto& [row, total] : totals) cells[row][deployment] = std::to_string(total);
  }
  return cells;
}

Cells first_and_last_readings(const Histories& histories) {
  Cells cells;
  for (const auto& [deployment, history] : histories) {
    for (const Event& gauge : history.all(Kind::gauge)) {
      std::string& cell = cells[gauge.id + ": " + gauge.object][deployment];
      const std::string value = std::to_string(gauge.value);
      cell = (cell.empty() ? value : cell.substr(0, cell.find(' '))) + " to " + value;
    }
  }
  return cells;
}

void print_activity(const Histories& histories) {
  const auto print_sums = [&](const char* title, Kind kind, const Row& row) {
    print_table(title, histories, sums(histories, kind, row));
  };
  print_sums("Faults", Kind::fault, [](const Event& e) { return std::pair(e.object, 1); });
  print_sums("Steps that succeeded in the lasting clients", Kind::work,
             [](const Event& e) { return std::pair(e.object, e.value); });
  print_sums("Steps that failed", Kind::error, [](const Event& e) {
    return std::pair(error_category().message(static_cast<int>(e.value)).substr(0, 42), 1);
  });
  print_table("Resources at rest, first and last", histories, first_and_last_readings(histories));
}

/// Lists the first few findings, each with the events that show it.
std::string examples(const std::string& heading, const std::vector<std::string>& findings,
                     std::size_t most) {
  std::string text;
  for (const std::string& finding : std::span(findings).first(std::min(most, findings.size()))) {
    text += fmt::format("\n{}: {}\n", heading, finding);
  }
  return text;
}

}  // namespace

bool report(const Histories& histories) {
  print_activity(histories);

  Cells verdicts;
  Cells losses;
  std::string excused;
  std::string violations;
  std::size_t faults = 0;
  for (const auto& [deployment, history] : histories) {
    faults += history.all(Kind::fault).size();
    losses["commands that the new master lacked"][deployment] =
        std::to_string(history.all(Kind::lost_write).size());
    for (const Guarantee& guarantee : guarantees) {
      const std::string name(guarantee.name);
      const std::string heading = fmt::format("{}, {}", deployment, name);
      const Verdict verdict = guarantee.check(history);
      verdicts[name][deployment] = fmt::format("{} / {}", verdict.violations.size(), verdict.cases);
      violations += examples("VIOLATION on " + heading, verdict.violations, 5);
      excused += examples("Redis's loss on " + heading, verdict.lost_by_redis, 1);
      if (verdict.lost_by_redis.empty()) continue;
      losses["exceptions to: " + name][deployment] = std::to_string(verdict.lost_by_redis.size());
    }
  }
  print_table("Lost by Redis in failovers", histories, losses);
  fmt::print("{}", excused);
  print_table("Guarantees: violations / cases", histories, verdicts);
  fmt::print("{}\n{} after {} faults.\n", violations, violations.empty() ? "PASSED" : "FAILED",
             faults);
  return violations.empty();
}

}  // namespace redgrid::chaos
