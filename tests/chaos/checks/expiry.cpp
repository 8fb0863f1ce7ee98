#include <chrono>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_expiry(const History& history) {
  Verdict verdict;
  for (const Event& entry : history.all(Kind::entry)) {
    ++verdict.cases;
    // The server counts in whole milliseconds.
    if (entry.end - entry.begin > std::chrono::milliseconds(entry.limit + 1)) {
      verdict.breach("read after its time to live", entry);
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
