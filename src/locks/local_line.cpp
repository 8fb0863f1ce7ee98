#include "locks/local_line.hpp"

#include <utility>

namespace redgrid::detail {
namespace {

// How long a client may pass the lock among its own waiters.
constexpr auto longest_run = 8ms;
// How long others get to take a lock that has been announced free.
constexpr auto head_start = 2ms;

const std::string& key_of(const Hold& hold) { return hold.scope().target->key; }

}  // namespace

LocalLines::Turn LocalLines::turn(const std::shared_ptr<Waiter>& waiter, bool last_chance) {
  using State = Waiter::State;
  const std::scoped_lock lock(mutex_);
  if (waiter->grant_) {
    waiter->state_ = State::asking;
    return std::move(waiter->grant_);
  }
  if (waiter->state_ == State::offered) return Attempt::queued();

  Line& line = lines_[waiter->flow->target().key];
  const Instant now = Clock::now();
  const Instant next_recheck = now + engine_.config.recheck_interval.nanoseconds();
  const bool newcomer = std::exchange(waiter->state_, State::waiting) == State::outside;
  if (newcomer) {
    waiter->place_ = line.waiters.insert(line.waiters.end(), waiter);
    waiter->recheck_at_ = next_recheck;
  }

  // While nobody knows the lock to be busy, each asks, and so learns for itself if Redis is down.
  const bool known_busy = line.held() || line.releases > 0 || line.taken;
  if (!last_chance && (known_busy || !newcomer)) {
    if (waiter != line.waiters.front() || line.releases > 0) return Attempt::queued();
    // Even behind a local holder it looks now and then: the lock may have been forced open.
    if (line.held() && now < waiter->recheck_at_) return Attempt::queued();
    if (const auto pause = line.stand_back(now)) return Attempt::refused(*pause);
  }
  waiter->state_ = State::asking;
  waiter->recheck_at_ = next_recheck;
  return Ask();
}

std::optional<Duration> LocalLines::Line::stand_back(Instant now) {
  if (!yielding_until && turns_to_yield > 0) {
    --turns_to_yield;
    yielding_until = now + head_start;
  }
  if (yielding_until && now < *yielding_until) return *yielding_until - now;
  yielding_until.reset();
  return std::nullopt;
}

void LocalLines::granted(const std::shared_ptr<Hold>& hold) {
  std::unique_lock lock(mutex_);
  Line& line = lines_.at(key_of(*hold));
  const std::shared_ptr<Hold> displaced = std::exchange(line.holder, hold->held() ? hold : nullptr);
  line.taken = false;
  line.turns_to_yield = 0;
  line.yielding_until.reset();
  line.run_began = Clock::now();
  lock.unlock();
  if (displaced) displaced->lose();
}

Attempt LocalLines::refused(Waiter& waiter, Duration pause) {
  const std::scoped_lock lock(mutex_);
  Line& line = lines_.at(waiter.flow->target().key);
  waiter.state_ = Waiter::State::waiting;
  if (line.held()) return Attempt::queued();
  line.taken = true;
  return line.waiters.front().get() == &waiter ? Attempt::refused(pause) : Attempt::queued();
}

void LocalLines::leave(Waiter& waiter) {
  const Grant unused = [&] {
    std::unique_lock lock(mutex_);
    Grant grant = std::move(waiter.grant_);
    if (std::exchange(waiter.state_, Waiter::State::gone) != Waiter::State::outside) {
      const auto entry = lines_.find(waiter.flow->target().key);
      const bool was_first = waiter.place_ == entry->second.waiters.begin();
      entry->second.waiters.erase(waiter.place_);
      tidy(entry, lock, was_first);
    }
    return grant;
  }();
}

std::shared_ptr<LocalLines::Waiter> LocalLines::begin_release(const Hold& hold, bool may_pass) {
  const std::scoped_lock lock(mutex_);
  Line& line = lines_[key_of(hold)];
  ++line.releases;
  if (line.holder.get() != &hold) return nullptr;
  line.holder = nullptr;
  if (!may_pass || line.waiters.empty() || Clock::now() - line.run_began > longest_run) {
    return nullptr;
  }
  const std::shared_ptr<Waiter>& first = line.waiters.front();
  if (first->state_ != Waiter::State::waiting || first->grant_) return nullptr;
  first->state_ = Waiter::State::offered;
  return first;
}

void LocalLines::end_release(const Hold& hold, Waiter* successor, Grant grant,
                             std::int64_t rivals) {
  std::unique_lock lock(mutex_);
  const auto entry = lines_.find(key_of(hold));
  Line& line = entry->second;
  --line.releases;
  if (rivals > 0) {
    line.taken = true;
    line.turns_to_yield = rivals;
  }
  const bool still_waits = successor != nullptr && successor->state_ == Waiter::State::offered;
  if (still_waits) successor->state_ = Waiter::State::waiting;
  if (grant && grant.hold()->held()) line.holder = grant.hold();
  if (!still_waits || !grant) {
    // An unwanted grant is passed on in turn, when it is destroyed after the lock.
    tidy(entry, lock, true);
    return;
  }
  successor->grant_ = std::move(grant);
  lock.unlock();
  successor->flow->wake();
}

void LocalLines::lost(const Hold& hold) {
  std::unique_lock lock(mutex_);
  const auto entry = lines_.find(key_of(hold));
  if (entry == lines_.end() || entry->second.holder.get() != &hold) return;
  entry->second.holder = nullptr;
  tidy(entry, lock, true);
}

std::shared_ptr<Hold> LocalLines::holder(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto entry = lines_.find(key);
  return entry == lines_.end() ? nullptr : entry->second.holder;
}

// Forgets a line that is empty, or wakes its first waiter if that now has to contend. Unlocks.
void LocalLines::tidy(Lines::iterator entry, std::unique_lock<std::mutex>& lock, bool wake_first) {
  const Line& line = entry->second;
  Ref<Flow> first;
  if (!line.holder && line.releases == 0) {
    if (line.waiters.empty()) {
      lines_.erase(entry);
    } else if (wake_first) {
      first = line.waiters.front()->flow;
    }
  }
  lock.unlock();
  if (first) first->wake();
}

}  // namespace redgrid::detail
