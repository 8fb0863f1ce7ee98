#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "chaos/history/history.hpp"

namespace redgrid::chaos {

/// What a history says about one guarantee.
struct Verdict {
  /// Notes a breach. It is Redis's only if there is a lost write to show for it.
  void breach(const std::string& what, const Event& event, const Event* lost_write = nullptr) {
    std::string text = what + "\n" + to_line(event);
    if (lost_write != nullptr) text += "\n" + to_line(*lost_write);
    (lost_write != nullptr ? lost_by_redis : violations).push_back(text);
  }

  /// How many cases were looked at.
  std::size_t cases = 0;
  std::vector<std::string> violations;
  std::vector<std::string> lost_by_redis;
};

Verdict check_exclusion(const History& history);
Verdict check_tokens(const History& history);
Verdict check_permits(const History& history);
Verdict check_rates(const History& history);
Verdict check_never_twice(const History& history);
Verdict check_nothing_lost(const History& history);
Verdict check_delays(const History& history);
Verdict check_convergence(const History& history);
Verdict check_expiry(const History& history);
Verdict check_totals(const History& history);
Verdict check_calls_end(const History& history);
Verdict check_errors(const History& history);
Verdict check_progress(const History& history);
Verdict check_resources(const History& history);

struct Guarantee {
  std::string_view name;
  Verdict (*check)(const History&);
};

inline constexpr auto guarantees = std::to_array<Guarantee>({
    {"no two holders", check_exclusion},
    {"tokens rise", check_tokens},
    {"permits are not exceeded", check_permits},
    {"rates are not exceeded", check_rates},
    {"nothing is applied twice", check_never_twice},
    {"nothing acknowledged is lost", check_nothing_lost},
    {"nothing comes early", check_delays},
    {"local caches converge", check_convergence},
    {"expired entries are absent", check_expiry},
    {"totals balance", check_totals},
    {"every call ends", check_calls_end},
    {"errors are the documented ones", check_errors},
    {"every workload does work", check_progress},
    {"resources stay flat", check_resources},
});

}  // namespace redgrid::chaos
