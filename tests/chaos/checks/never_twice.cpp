#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {
namespace {

/// An element comes again if its removal is lost. For a list, the pop's receipt names it.
bool removes(const Event& write, const Event& element) {
  if (!element.note.empty()) {
    return write.id == "hdel" && write.note.contains(' ' + element.note + ' ');
  }
  return write.id == "set" && write.object.starts_with("redgrid_receipt:") &&
         write.note.contains(element.id);
}

}  // namespace

Verdict check_never_twice(const History& history) {
  Verdict verdict;
  for (const auto& entry : fates(history)) {
    const Fate& fate = entry.second;
    if (fate.times_seen == 0) continue;
    ++verdict.cases;
    if (fate.attempt == nullptr) {
      verdict.breach("seen, but never sent", *fate.sighting);
    } else if (fate.refusal != nullptr) {
      verdict.breach("took effect, though its error said that it had not", *fate.refusal);
    } else if (fate.times_seen > 1) {
      const Loss removals =
          lost_writes(history, [&](const Event& write) { return removes(write, *fate.sighting); });
      verdict.breach("seen " + std::to_string(fate.times_seen) + " times", *fate.sighting,
                     removals.covers(fate.times_seen - 1));
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
