#include <chrono>

#include "chaos/checks/checks.hpp"
#include "chaos/checks/evidence.hpp"

namespace redgrid::chaos {

// A grant's exact time is not known, so a window counts only the calls that lie wholly inside it.
Verdict check_rates(const History& history) {
  Verdict verdict;
  for (const auto& [object, grants] : history.by_object(Kind::grant)) {
    const std::string log = '{' + object + "}:permits";
    for (auto first = grants.begin(); first != grants.end(); ++first) {
      const Time end = first->begin + std::chrono::milliseconds(first->limit);
      std::int64_t excess = -first->value;
      for (auto grant = first; grant != grants.end() && grant->begin < end; ++grant) {
        excess += grant->end < end ? 1 : 0;
      }
      ++verdict.cases;
      if (excess <= 0) continue;
      const Loss forgotten = lost_writes(history, [&](const Event& write) {
        return write.object == log && write.id == "zadd" && write.begin < end &&
               write.end > first->begin;
      });
      verdict.breach(std::to_string(excess) + " too many in the interval from this grant on",
                     *first, forgotten.covers(excess));
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
