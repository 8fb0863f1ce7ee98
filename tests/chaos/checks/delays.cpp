#include <chrono>
#include <map>
#include <string>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_delays(const History& history) {
  std::map<std::string, Time> due;
  for (const Event& delay : history.all(Kind::delay)) {
    due[delay.id] = delay.begin + std::chrono::milliseconds(delay.limit);
  }
  Verdict verdict;
  for (const Event& sighting : history.all(Kind::sighting)) {
    if (!due.contains(sighting.id)) continue;
    ++verdict.cases;
    if (sighting.begin < due.at(sighting.id)) verdict.breach("came before it was due", sighting);
  }
  return verdict;
}

}  // namespace redgrid::chaos
