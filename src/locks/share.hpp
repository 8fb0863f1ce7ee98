#pragma once

#include <memory>
#include <string>

#include "coordination/hold.hpp"
#include "locks/turnstile.hpp"

namespace redgrid::detail {

/// A leased share of an object, under an id that is never used again.
///
/// Its calls may be repeated, and answer with a list: 1 or 0, the room that is left, and after a
/// refusal the milliseconds until that may change by itself, or -1.
class Share : public Hold {
 public:
  using Hold::Hold;

  /// Sends the request for this share, and begins the hold if it is granted.
  Task<Admission> take(Flow& flow, const PendingCall& request);

 protected:
  /// Frees the share; `for_good` also has a late copy of the request refused.
  [[nodiscard]] virtual PendingCall freeing(bool for_good) const = 0;

  Task<bool> give_back(Flow& flow) override;

 private:
  void clean_up() noexcept final;

  /// Whether a copy of the request was lost with its connection, and so may still arrive.
  bool copy_at_large_ = false;
};

/// A wait for a `Share`.
class Applicant : public Entrant {
 public:
  using Entrant::Entrant;

  /// Gives an empty grant if the deadline passes.
  Task<Grant> win();

 protected:
  /// What `ask` does with a fresh share and the request for it.
  Task<Admission> apply(std::shared_ptr<Share> share, PendingCall request);

 private:
  Task<bool> secure() final;

  Grant grant_;
};

/// The key of `tombstones.lua`.
std::string tombstones_of(const Target& target);

}  // namespace redgrid::detail
