#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

// A leak lifts even the lowest of the late readings above the highest of the early ones.
Verdict check_resources(const History& history) {
  std::map<std::string, std::vector<Event>> series;
  for (const Event& gauge : history.all(Kind::gauge)) {
    series[gauge.id + ' ' + gauge.object].push_back(gauge);
  }

  Verdict verdict;
  for (const auto& [name, readings] : series) {
    // With fewer, what is made on first use cannot be told from a leak.
    if (readings.size() < 9) continue;
    ++verdict.cases;
    const std::size_t third = (readings.size() + 1) / 3;
    const Event early = std::ranges::max(std::span(readings).first(third), {}, &Event::value);
    const Event late = std::ranges::min(std::span(readings).last(third), {}, &Event::value);
    if (late.value > early.value + late.limit) {
      verdict.breach("has grown from " + std::to_string(early.value), late);
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
