#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "chaos/checks/checks.hpp"

namespace redgrid::chaos {

/// Calls `exceeded` with each claim of a kind that brings what is believed held at one time over
/// the limit, and by how much. Gives the number of claims.
std::size_t find_excess(const History& history, Kind kind,
                        const std::function<void(const Event&, std::int64_t excess)>& exceeded);

/// All that is known of one write.
struct Fate {
  const Event* attempt = nullptr;
  const Event* ack = nullptr;
  const Event* refusal = nullptr;
  const Event* sighting = nullptr;
  std::int64_t times_seen = 0;
  /// The calls that may have consumed it unseen.
  std::int64_t doubts = 0;
};

/// By the writes' ids.
std::map<std::string, Fate> fates(const History& history);

/// Lost writes that could explain something.
struct Loss {
  std::int64_t amount = 0;
  const Event* example = nullptr;

  /// The evidence, if there is enough for a discrepancy of this size.
  [[nodiscard]] const Event* covers(std::int64_t size) const {
    return size <= amount ? example : nullptr;
  }
};

/// Adds up what `weigh` gives for each lost write, where that is positive.
Loss lost_writes(const History& history, const std::function<std::int64_t(const Event&)>& weigh);

/// How far lost writes can have left a counter too high (`direction` 1) or too low (-1).
Loss drift(const History& history, const std::string& key, int direction);

}  // namespace redgrid::chaos
