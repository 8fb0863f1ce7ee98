#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include <redgrid/coordination/grant.hpp>

#include "coordination/flow.hpp"

namespace redgrid::detail {

/// Something that this client holds in Redis under a lease: a lock, a permit, a leadership.
///
/// It is good until the last confirmed lease, counted from when that was asked for, is nearly
/// over. Once it is not, it never is again.
class Hold : public std::enable_shared_from_this<Hold> {
 public:
  /// `fixed` is the lease of a hold that is not to be renewed.
  Hold(Scope scope, std::optional<Lease> fixed);
  virtual ~Hold() = default;

  [[nodiscard]] const Scope& scope() const noexcept { return scope_; }
  /// The lease that a grant or a renewal asks for.
  [[nodiscard]] Milliseconds lease() const noexcept { return lease_; }
  [[nodiscard]] bool renewed() const noexcept { return renewed_; }
  /// The lease that the watchdog asks for.
  [[nodiscard]] Milliseconds renewed_lease() const noexcept { return renewed_lease_; }
  /// The grant's fencing token, or zero if it has none.
  [[nodiscard]] std::int64_t token() const noexcept { return token_; }
  /// When the grant was asked for.
  [[nodiscard]] Instant asked() const noexcept { return asked_; }

  /// Reads the clock, so it never waits for the watchdog.
  [[nodiscard]] virtual bool held() const noexcept;
  /// How long it is certain to be good without a renewal; zero once it is not.
  [[nodiscard]] Nanoseconds time_left() const noexcept;
  /// How many of a semaphore's permits it stands for.
  [[nodiscard]] virtual std::int64_t permits() const noexcept { return 0; }
  /// Fires when the hold is lost, but not when it is released.
  [[nodiscard]] std::stop_token stop_token() const noexcept { return loss_.get_token(); }
  /// What a guard keeps, so that the hold's client goes on running.
  [[nodiscard]] virtual std::shared_ptr<Session> session() const { return scope_.session(); }

  /// Takes up a grant that was asked for at `asked`, and has it watched. False if it came too
  /// late to be of use.
  [[nodiscard]] bool begin(Instant asked);
  /// Ends the hold as lost and tells its holder. False if it has ended already.
  bool lose() noexcept;
  /// Frees a lost hold in Redis now, rather than when it is released.
  void free_lost() noexcept { clean_up(); }
  /// Ends the hold, and gives an operation that frees it and says whether it was still ours.
  [[nodiscard]] Pending<bool> release();
  /// Makes the hold last at least `fixed` from now, or without one, be renewed from now on.
  /// The operation says whether it is still held.
  [[nodiscard]] virtual Pending<bool> extend(std::optional<Lease> fixed, std::stop_token stop);

  /// A call that checks the owner and makes the lease last at least `lease` more. It answers 1 or
  /// 0, and is sent on the renewal route.
  [[nodiscard]] virtual PendingCall renewal(Milliseconds lease) const = 0;

 protected:
  /// Has the lease that the hold was made with renewed after all. Before `begin` only.
  void renew_own_lease() noexcept {
    renewed_lease_ = lease_;
    renewed_ = true;
  }
  /// Like `begin`, for a renewed hold that was granted unasked, under a `brief` lease that began
  /// no earlier than `asked`. It is renewed soon.
  [[nodiscard]] bool begin_briefly(Instant asked, Milliseconds brief);
  /// Whether the watchdog has sent anything for it. Final once the hold has ended.
  [[nodiscard]] bool ever_checked() const noexcept { return ever_checked_; }
  /// Before `begin` only.
  void set_token(std::int64_t token) noexcept { token_ = token; }

  /// Frees the hold in Redis; true if it was there to be freed.
  virtual Task<bool> give_back(Flow& flow) = 0;
  /// The same for a hold that was lost, without waiting.
  virtual void clean_up() noexcept = 0;
  /// Called once if the hold is lost.
  virtual void on_lost() noexcept {}

 private:
  friend class Watchdog;
  friend Task<> await_replication(Flow& flow, Grant& grant);

  /// Starts the lease, and has the watchdog look at it when it is `due`.
  bool watch(Instant asked, Milliseconds lease, Instant due);
  /// Notes a confirmed lease; false if the hold has lapsed meanwhile.
  bool confirm(Instant asked, Milliseconds lease) noexcept;
  /// Logs the loss, unless that has been done.
  void warn_of_loss(std::string_view text);
  static Task<bool> run_release(Flow& flow, std::shared_ptr<Hold> hold, bool was_held);
  static Task<bool> run_extend(Flow& flow, std::shared_ptr<Hold> hold, std::optional<Lease> fixed);

  /// The steady clock, plus the time that the machine has been suspended since the hold was made.
  [[nodiscard]] Instant now() const noexcept { return Instant(uptime() - suspended_before_); }

  Scope scope_;
  Nanoseconds suspended_before_ = time_suspended();
  Milliseconds renewed_lease_;
  Milliseconds lease_;
  std::int64_t token_ = 0;
  Instant asked_{};
  Instant began_{};  // for the metrics, which leave out a wait that `asked_` covers
  std::atomic<bool> renewed_;
  std::stop_source loss_;
  mutable std::atomic<Instant> good_until_{};
  std::atomic<bool> ended_{false};
  std::atomic<bool> warned_{false};

  // The watchdog's, under its lock.
  using Schedule = std::multimap<Instant, std::shared_ptr<Hold>>;
  std::optional<Schedule::iterator> appointment_;
  bool checking_ = false;
  bool ever_checked_ = false;
};

/// Makes a fresh grant count: waits until the master's replicas have it, if it has any. Throws
/// `Errc::not_replicated` after undoing a grant that they do not acknowledge. The grant is left
/// empty if it has been lost meanwhile.
Task<> await_replication(Flow& flow, Grant& grant);

/// The token of what is not held.
std::stop_token fired_token();

/// Throws unless the lease is one that Redis can keep.
void check_lease(const Scope& scope, std::optional<Lease> lease);

}  // namespace redgrid::detail
