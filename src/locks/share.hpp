#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "coordination/requested_hold.hpp"
#include "locks/turnstile.hpp"

namespace redgrid::detail {

/// A leased share of an object, under an id that is never used again.
///
/// Its calls may be repeated, and answer with a list: 1 or 0; the room that is left; after a
/// refusal the milliseconds until that may change by itself, or -1; and if room was announced, to
/// how many clients.
class Share : public RequestedHold {
 public:
  using RequestedHold::RequestedHold;

  /// Hears out the request for this share, and begins the hold if it is granted.
  Task<Admission> take(Flow& flow, const PendingCall& call, Instant asked);

 protected:
  /// The room that freeing it can be expected to make.
  [[nodiscard]] virtual std::int64_t extent() const noexcept = 0;

  Task<bool> give_back(Flow& flow) override;
};

/// A wait for a `Share`.
class Applicant : public Entrant {
 public:
  using Entrant::Entrant;

  /// Gives an empty grant if the deadline passes.
  Task<Grant> win();

 protected:
  /// A fresh share and the request for it.
  struct Application {
    std::shared_ptr<Share> share;
    PendingCall request;
  };

  [[nodiscard]] virtual Application draft() const = 0;
  Task<Admission> ask(bool leads) override;

 private:
  Call* prepare() final;
  Task<bool> secure() final;

  Application next_;
  Grant grant_;
};

/// The key of `tombstones.lua`.
std::string tombstones_of(const Target& target);

}  // namespace redgrid::detail
