#include <algorithm>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_progress(const History& history) {
  Verdict verdict;
  for (const auto& [workload, rounds] : history.by_object(Kind::work)) {
    ++verdict.cases;
    if (std::ranges::none_of(rounds, [](const Event& work) { return work.value > 0; })) {
      verdict.breach("never succeeded", rounds.back());
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
