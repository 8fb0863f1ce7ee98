#include <map>

#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {

Verdict check_totals(const History& history) {
  std::map<std::string, std::int64_t> doubts;
  for (const Event& doubt : history.all(Kind::doubt)) doubts[doubt.object] += doubt.value;

  Verdict verdict;
  const auto plain_semaphores = history.by_object(Kind::permit);
  for (const Event& total : history.all(Kind::total)) {
    ++verdict.cases;
    const std::int64_t surplus = total.value - total.limit;
    const std::int64_t shortfall = -surplus - doubts[total.object];
    if (surplus <= 0 && shortfall <= 0) continue;
    // The other totals are kept by single scripts, which a failover loses whole or not at all.
    const Loss loss = plain_semaphores.contains(total.object)
                          ? drift(history, total.object, surplus > 0 ? 1 : -1)
                          : Loss{};
    verdict.breach("is off by " + std::to_string(surplus), total,
                   loss.covers(surplus > 0 ? surplus : shortfall));
  }
  return verdict;
}

}  // namespace redgrid::chaos
