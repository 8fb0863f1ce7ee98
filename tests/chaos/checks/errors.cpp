#include <redgrid/error.hpp>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

Verdict check_errors(const History& history) {
  Verdict verdict;
  for (const Event& error : history.all(Kind::error)) {
    ++verdict.cases;
    switch (static_cast<Errc>(error.value)) {
      case Errc::timeout:
      case Errc::outcome_unknown:
      case Errc::unreachable:
      case Errc::not_replicated:
      case Errc::lock_lost:
      case Errc::conflict:
        break;
      default:
        verdict.breach("no fault should cause this error", error);
    }
  }
  return verdict;
}

}  // namespace redgrid::chaos
