#pragma once

#include <atomic>
#include <chrono>
#include <optional>
#include <string>

#include <redgrid/services/election_core.hpp>

#include "coordination/requested_hold.hpp"

namespace redgrid::detail::election {

/// One leader's place in an election, under an owner id that is never used again.
class Seat final : public RequestedHold {
 public:
  Seat(const Scope& scope, const ElectionOptions& options);

  /// Asks once. Returns nothing if the seat is now held, and else the time until one may be free.
  Task<std::optional<Duration>> take(Flow& flow, const Bid& bid);
  /// Notes that a granted seat is being used. Only then does its minimum lease outlast a release.
  static void occupy(const Grant& grant) { static_cast<Seat&>(*grant.hold()).occupied_ = true; }

  [[nodiscard]] PendingCall renewal(Milliseconds length) const override;

 private:
  Task<bool> give_back(Flow& flow) override;
  [[nodiscard]] PendingCall freeing(bool for_good) const override;

  std::string owner_;
  Milliseconds min_lease_;
  std::atomic<bool> occupied_{false};
};

/// Throws unless the options make sense.
void check_bid(const Scope& scope, const Bid& bid);

/// Waits for a seat. Gives an empty grant if the bid's wait runs out.
Task<Grant> win_seat(Flow& flow, const Bid& bid);

/// A time that a script has answered.
inline std::chrono::system_clock::time_point to_time(const Reply& milliseconds) {
  return std::chrono::system_clock::time_point(Milliseconds(milliseconds.integer()));
}

}  // namespace redgrid::detail::election
