#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {

// Grants wait for the replicas, so no failover excuses a second holder.
Verdict check_exclusion(const History& history) {
  Verdict verdict;
  verdict.cases = find_excess(history, Kind::hold, [&](const Event& claim, std::int64_t) {
    verdict.breach("granted while another holder believed its lease good", claim);
  });
  return verdict;
}

}  // namespace redgrid::chaos
