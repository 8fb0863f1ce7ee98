#include "locks/group_hold.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <redgrid/detail/cork.hpp>

#include "coordination/convoy.hpp"
#include "locks/lock_steps.lua.hpp"

namespace redgrid::detail {
namespace {

using Votes = std::vector<Pending<bool>>;

constexpr Command plain_steps{.script = &lua::lock_steps,
                              .effect = Effect::idempotent,
                              .own_keys = true,
                              .takes_publish_verb = true};

/// Runs the operations together until `needed` have said true or all have ended, and says which.
/// Throws the error of one that might have made the difference.
Task<bool> vote(Flow& flow, Votes votes, std::size_t needed) {
  start_together(flow, needed >= votes.size(), [&votes] {
    for (const auto& one : votes) one.start();
  });
  const auto ended = std::make_shared<std::atomic<std::size_t>>(0);
  for (const auto& one : votes) {
    one.operation().hush();
    when_done(one.operation(),
              [ended, needed = std::min(needed, votes.size()), waiting = Ref<Flow>(&flow)] {
                if (++*ended >= needed) waiting->wake();
              });
  }
  const auto agrees = [](const Pending<bool>& one) {
    return one.done() && !one.operation().error() && one.value();
  };
  for (bool all_ended = false; !all_ended;) {
    all_ended = *ended == votes.size();
    if (std::cmp_greater_equal(std::ranges::count_if(votes, agrees), needed)) co_return true;
    if (!all_ended) co_await flow.sleep_until(never);
  }
  for (const auto& one : votes) one.throw_if_failed();
  co_return false;
}

Votes releases_of(std::vector<Grant> grants) {
  Votes releases;
  releases.reserve(grants.size());
  for (Grant& grant : grants) releases.push_back(grant.detach()->release());
  return releases;
}

}  // namespace

void start_together(const Flow& flow, bool needs_all, Function<void()> start) {
  Convoy convoy(plain_steps, needs_all && flow.undisturbed());
  {
    const Cork together;
    start();
  }
  convoy.run();
}

std::size_t GroupHold::record(std::size_t member, Pending<Grant> attempt) noexcept {
  Grant grant;
  std::exception_ptr error;
  try {
    grant = std::move(attempt).take(decode::itself);
  } catch (...) {
    error = std::current_exception();
  }
  // A watch may fire as it is made, and so is made outside the lock.
  std::list<std::stop_callback<LossWatch>> watch;
  if (grant) watch.emplace_back(grant.hold()->stop_token(), LossWatch{weak_from_this()});

  const std::scoped_lock lock(mutex_);
  if (error) {
    if (tally_.failed++ == 0) tally_.error = std::move(error);
  } else if (!grant) {
    tally_.first_refused = std::min(member, tally_.first_refused.value_or(member));
  } else if (stage_ == Stage::gathering || stage_ == Stage::sealed) {
    ++tally_.granted;
    grants_.push_back(std::move(grant));
    watches_.splice(watches_.end(), watch);
  }
  return ++tally_.answered;
}

GroupHold::Tally GroupHold::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

bool GroupHold::seal() {
  std::unique_lock lock(mutex_);
  stage_ = Stage::sealed;
  lock.unlock();
  return held();
}

bool GroupHold::held() const noexcept {
  if (engine_of(scope()).forked()) return false;
  const auto good = [](const Grant& grant) { return grant.hold()->held(); };
  const std::scoped_lock lock(mutex_);
  // That is final, so that a late grant cannot bring the hold back.
  if (stage_ == Stage::sealed &&
      std::cmp_less(std::ranges::count_if(grants_, good), group().quorum)) {
    stage_ = Stage::lapsed;
  }
  return stage_ == Stage::sealed;
}

void GroupHold::LossWatch::operator()() const noexcept {
  const auto hold = std::static_pointer_cast<GroupHold>(group.lock());
  if (!hold || hold->held()) return;
  std::unique_lock lock(hold->mutex_);
  const bool lapsed = hold->stage_ == Stage::lapsed;
  lock.unlock();
  if (lapsed) hold->lose();
}

void GroupHold::on_lost() noexcept {
  for (const auto& member : member_holds()) member->lose();
}

std::vector<std::shared_ptr<Hold>> GroupHold::member_holds() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Hold>> holds(grants_.size());
  std::ranges::transform(grants_, holds.begin(), &Grant::hold);
  return holds;
}

std::vector<Grant> GroupHold::close() {
  const std::scoped_lock lock(mutex_);
  stage_ = Stage::closed;
  return std::move(grants_);
}

void GroupHold::clean_up() noexcept { close(); }

Task<> GroupHold::abandon(Flow& flow) {
  Votes releases = releases_of(close());
  const std::size_t all = releases.size();
  try {
    co_await vote(flow, std::move(releases), all);
  } catch (const Error&) {  // it goes on in the background
  }
}

Task<bool> GroupHold::give_back(Flow& flow) {
  return vote(flow, releases_of(close()), group().quorum);
}

Pending<bool> GroupHold::extend(std::optional<Lease> fixed, std::stop_token stop) {
  const auto self = std::static_pointer_cast<GroupHold>(shared_from_this());
  return make_flow<bool>(scope(), std::move(stop),
                         [self, fixed](Flow& flow) { return extend_members(flow, self, fixed); });
}

Task<bool> GroupHold::extend_members(Flow& flow, std::shared_ptr<GroupHold> hold,
                                     std::optional<Lease> fixed) {
  Votes extensions;
  for (const auto& member : hold->member_holds()) extensions.push_back(member->extend(fixed, {}));
  co_return co_await vote(flow, std::move(extensions), hold->group().quorum);
}

PendingCall GroupHold::renewal(Milliseconds /*lease*/) const {
  throw scope().error(Errc::invalid_argument, "only its members can be renewed");
}

}  // namespace redgrid::detail
