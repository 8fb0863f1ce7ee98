#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

// Each thread that comes to rest has ended all its calls, those without a time limit included.
Verdict check_calls_end(const History& history) {
  Verdict verdict;
  verdict.cases = history.all(Kind::work).size();
  for (const Event& stuck : history.all(Kind::stuck)) verdict.breach("the run ended early", stuck);
  return verdict;
}

}  // namespace redgrid::chaos
