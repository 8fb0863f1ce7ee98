#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {

Verdict check_nothing_lost(const History& history) {
  Verdict verdict;
  // Without the audit at the end, what is still in Redis would seem lost.
  if (!history.all(Kind::stuck).empty()) return verdict;
  for (const auto& entry : fates(history)) {
    const Fate& fate = entry.second;
    if (fate.ack == nullptr) continue;
    ++verdict.cases;
    if (fate.times_seen > 0 || fate.doubts > 0) continue;
    const bool replicated = fate.ack->value != 0;
    const Loss writes = lost_writes(history, [&](const Event& write) {
      return !replicated && !write.object.starts_with("redgrid_receipt:") &&
             write.note.contains(entry.first);
    });
    verdict.breach("acknowledged, but never seen", *fate.ack, writes.covers(1));
  }
  return verdict;
}

}  // namespace redgrid::chaos
