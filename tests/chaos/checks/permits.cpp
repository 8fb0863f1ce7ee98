#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {

Verdict check_permits(const History& history) {
  Verdict verdict;
  verdict.cases = find_excess(history, Kind::lease, [&](const Event& claim, std::int64_t) {
    verdict.breach("more leased permits are held than there are", claim);
  });
  // A plain semaphore does not wait for replicas: a take that is lost leaves its permits free.
  verdict.cases += find_excess(history, Kind::permit, [&](const Event& claim, std::int64_t excess) {
    verdict.breach("more permits are held than there are", claim,
                   drift(history, claim.object, 1).covers(excess));
  });
  return verdict;
}

}  // namespace redgrid::chaos
