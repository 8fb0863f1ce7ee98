#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_convergence(const History& history) {
  Verdict verdict;
  for (const Event& copies : history.all(Kind::copies)) {
    verdict.cases += static_cast<std::size_t>(copies.limit);
    if (copies.value > 0) verdict.breach("copies still differ from Redis at rest", copies);
  }
  return verdict;
}

}  // namespace redgrid::chaos
