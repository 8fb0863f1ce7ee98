#pragma once

#include <cstddef>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include <redgrid/detail/function.hpp>

#include "coordination/hold.hpp"
#include "locks/lock_group.hpp"

namespace redgrid::detail {

/// The members' holds that one attempt at a group has gathered. It is held while a quorum of them
/// are. Each has its own lease, less the time that its grant took and a margin for drift, and its
/// own client's watchdog. Thread-safe: a slow server's grant may join at any time.
class GroupHold final : public Hold {
 public:
  /// What the members have answered so far.
  struct Tally {
    std::size_t answered = 0;
    std::size_t granted = 0;
    std::size_t failed = 0;
    std::exception_ptr error;
    std::optional<std::size_t> first_refused;
  };

  using Hold::Hold;

  /// Takes in a member's ended attempt. Returns how many have answered.
  std::size_t record(std::size_t member, Pending<Grant> attempt) noexcept;
  [[nodiscard]] Tally tally() const;
  /// Ends the gathering in success, if a quorum is held now.
  [[nodiscard]] bool seal();
  /// Ends it in failure, and releases whatever was granted or will be.
  Task<> abandon(Flow& flow);
  /// The same without waiting.
  void clean_up() noexcept override;

  [[nodiscard]] bool held() const noexcept override;
  [[nodiscard]] std::shared_ptr<Session> session() const override { return group().sessions(); }
  [[nodiscard]] Pending<bool> extend(std::optional<Lease> fixed, std::stop_token stop) override;
  /// Throws: a group has no lease of its own.
  [[nodiscard]] PendingCall renewal(Milliseconds lease) const override;

 private:
  struct LossWatch {
    std::weak_ptr<Hold> group;
    void operator()() const noexcept;
  };
  enum class Stage { gathering, sealed, lapsed, closed };

  Task<bool> give_back(Flow& flow) override;
  void on_lost() noexcept override;

  [[nodiscard]] const Group& group() const { return Group::of(scope()); }
  [[nodiscard]] std::vector<std::shared_ptr<Hold>> member_holds() const;
  /// Takes out the grants, and admits no more.
  std::vector<Grant> close();
  static Task<bool> extend_members(Flow& flow, std::shared_ptr<GroupHold> hold,
                                   std::optional<Lease> fixed);

  mutable std::mutex mutex_;  // guards all below
  mutable Stage stage_ = Stage::gathering;
  Tally tally_;
  std::vector<Grant> grants_;
  std::list<std::stop_callback<LossWatch>> watches_;
};

/// Has `start` set operations on members going, so that their first calls leave together. If the
/// flow `needs_all` of them anyway, this may block until some are answered.
void start_together(const Flow& flow, bool needs_all, Function<void()> start);

}  // namespace redgrid::detail
