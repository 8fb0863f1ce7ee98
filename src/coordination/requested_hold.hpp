#pragma once

#include "coordination/hold.hpp"

namespace redgrid::detail {

/// A hold that is asked for and freed by calls that may be repeated. It keeps track of whether a
/// copy of its request went unanswered, and so may still arrive and has to be refused.
class RequestedHold : public Hold {
 public:
  using Hold::Hold;

 protected:
  /// Frees the hold; `for_good` also has a late copy of the request refused.
  [[nodiscard]] virtual PendingCall freeing(bool for_good) const = 0;
  /// Called when a request has failed or been refused.
  virtual void on_unmet() noexcept;
  void clean_up() noexcept override;

  /// Sends a request for the hold, and throws its error.
  Task<> request(Flow& flow, const PendingCall& call);
  /// Acts on the answer to a request that left at `asked`: begins the hold if it is `granted`, and
  /// throws if that comes too late.
  void conclude(bool granted, Instant asked);
  /// Sends a call that ends the hold. If it fails, that goes on in the background, and this throws.
  Task<> let_go(Flow& flow, const PendingCall& call);
  /// Sends such a call without waiting.
  void let_go_later(PendingCall call) const noexcept;

  [[nodiscard]] bool copy_at_large() const noexcept { return copy_at_large_; }

 private:
  bool copy_at_large_ = false;
};

}  // namespace redgrid::detail
