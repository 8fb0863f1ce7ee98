#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include <redgrid/services/election_core.hpp>

namespace redgrid {
namespace detail::election {
class Terms;
}

/// Told of a term of a campaign.
using TermCallback = std::function<void(const Leadership&)>;

/// Stands for election again and again, on a thread of its own, and keeps its client running.
class [[nodiscard]] Campaign {
 public:
  /// A campaign that has ended.
  Campaign() = default;
  Campaign(const detail::Scope& scope, detail::election::Bid bid, TermCallback on_elected,
           TermCallback on_revoked);
  Campaign(Campaign&&) noexcept = default;
  Campaign& operator=(Campaign&& other) noexcept {
    Campaign replaced(std::move(other));
    session_.swap(replaced.session_);
    terms_.swap(replaced.terms_);
    return *this;
  }
  /// Resigns.
  ~Campaign() { resign(); }

  /// The present term, while its lease is certain to be running. Sends nothing.
  [[nodiscard]] std::optional<Leadership> leadership() const;
  /// Whether there is a present term.
  [[nodiscard]] bool is_leader() const { return leadership().has_value(); }

  /// Ends the campaign. On return the callbacks have ended and the seat is given back, unless this
  /// is called from inside one of them. Do not call it from a `std::stop_callback` of a term.
  void resign() noexcept;

 private:
  std::shared_ptr<detail::Session> session_;
  std::shared_ptr<detail::election::Terms> terms_;
};

}  // namespace redgrid
