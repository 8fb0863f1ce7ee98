#include "coordination/watchdog.hpp"

#include <algorithm>
#include <utility>

#include "coordination/object_meters.hpp"
#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

// A suspension ends the holds from before it.
constexpr auto shortest_suspension = 100ms;

}  // namespace

Watchdog::Watchdog(Engine& engine)
    : engine_(engine), period_(engine.config.lock_watchdog_timeout.nanoseconds() / 3) {}

bool Watchdog::watch(std::shared_ptr<Hold> hold, Instant due) {
  KindMeter& meter = meter_of(*hold->scope().target);
  const std::scoped_lock lock(mutex_);
  if (engine_.stopping()) return false;
  meter.granted.add();
  if (!thread_.joinable()) thread_ = start_thread("redgrid-lease", [this] { run(); });
  schedule(std::move(hold), due);
  return true;
}

void Watchdog::forget(Hold& hold, End end) {
  KindMeter& meter = meter_of(*hold.scope().target);
  const Instant now = Clock::now();
  const std::scoped_lock lock(mutex_);
  if (!hold.appointment_) return;
  meter.hold_time.add(now - hold.began_);
  if (end == End::lost) meter.lost.add();
  schedule_.erase(*std::exchange(hold.appointment_, std::nullopt));
}

std::vector<std::shared_ptr<Hold>> Watchdog::holds() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Hold>> all;
  all.reserve(schedule_.size());
  for (const auto& [time, hold] : schedule_) all.push_back(hold);
  return all;
}

// A hold is looked at no later than its time is up.
void Watchdog::schedule(std::shared_ptr<Hold> hold, Instant time) {
  time = std::min(time, hold->good_until_.load());
  Hold& scheduled = *hold;
  if (scheduled.appointment_) schedule_.erase(*scheduled.appointment_);
  scheduled.appointment_ = schedule_.emplace_hint(schedule_.end(), time, std::move(hold));
  if (time < asleep_until_) {
    asleep_until_ = Instant();
    changed_.notify_one();
  }
}

void Watchdog::run() {
  Nanoseconds suspended = time_suspended();
  std::unique_lock lock(mutex_);
  while (!engine_.stopping()) {
    std::vector<std::shared_ptr<Hold>> lapsed;
    std::vector<std::shared_ptr<Hold>> due;
    if (time_suspended() - suspended > shortest_suspension) {
      suspended = time_suspended();
      for (const auto& [time, hold] : schedule_) {
        if (suspended - hold->suspended_before_ > shortest_suspension) lapsed.push_back(hold);
      }
    }
    take_due(lapsed, due);
    if (lapsed.empty() && due.empty()) {
      // With nothing to watch, sleeping for less than a period spares new holds a wake-up call.
      const Instant now = Clock::now();
      asleep_until_ = std::min(schedule_.empty() ? now + period_ / 2 : schedule_.begin()->first,
                               now + longest_sleep);
      changed_.wait_until(lock, Instant(asleep_until_));
      asleep_until_ = Instant();
      continue;
    }
    lock.unlock();
    for (const auto& hold : lapsed) {
      if (hold->renewed() && !hold->ended_) {
        hold->warn_of_loss("lost, because its lease could not be renewed");
      }
      hold->lose();
    }
    check(due);
    lapsed.clear();
    due.clear();
    lock.lock();
  }
}

void Watchdog::take_due(std::vector<std::shared_ptr<Hold>>& lapsed,
                        std::vector<std::shared_ptr<Hold>>& due) {
  const Instant now = Clock::now();
  if (schedule_.empty() || now < schedule_.begin()->first) return;
  // Those that are nearly due go along, so that renewals come in batches.
  const Instant soon = now + period_ / 50;
  for (auto entry = schedule_.begin(); entry != schedule_.end() && entry->first <= soon; ++entry) {
    const std::shared_ptr<Hold>& hold = entry->second;
    if (!hold->held()) {
      lapsed.push_back(hold);
    } else if (!hold->checking_ && (hold->renewed() || entry->first < hold->good_until_.load())) {
      hold->checking_ = hold->ever_checked_ = true;
      due.push_back(hold);
    }
  }
  for (const auto& hold : due) schedule(hold, never);
  // What is left over had its time extended since it was scheduled.
  for (auto entry = schedule_.begin(); entry != schedule_.end() && entry->first <= now;) {
    const std::shared_ptr<Hold> hold = (entry++)->second;
    if (hold->held()) schedule(hold, never);
  }
}

void Watchdog::check(const std::vector<std::shared_ptr<Hold>>& due) {
  const Instant asked = Clock::now();
  std::vector<Ref<Call>> calls;
  calls.reserve(due.size());
  for (const auto& hold : due) {
    const Milliseconds lease = hold->renewed() ? hold->renewed_lease() : 0ms;
    const PendingCall pending = hold->renewal(lease);
    const Ref<Call>& call = calls.emplace_back(&pending.call());
    call->hush();
    call->chore = true;
    call->deadline = asked + std::min(engine_.config.timeout.nanoseconds(), period_of(*hold) / 2);
    when_done(*call, [this, hold, call = call.get(), asked, lease] {
      on_checked(hold, *call, asked, lease);
    });
  }
  if (!calls.empty()) engine_.service<Executor>().submit(calls);
}

void Watchdog::on_checked(const std::shared_ptr<Hold>& hold, const Call& call, Instant asked,
                          Milliseconds lease) {
  const bool answered = !call.error();
  if (answered && (!call.reply.is_integer() || call.reply.integer() == 0)) {
    if (!hold->ended_) hold->warn_of_loss("lost, because it was deleted, evicted or taken over");
    hold->lose();
    return;
  }
  if (answered) hold->confirm(asked, lease);
  const std::scoped_lock lock(mutex_);
  if (!answered) meter_of(*hold->scope().target).renewal_failures.add();
  hold->checking_ = false;
  if (!hold->appointment_) return;
  const Nanoseconds period = period_of(*hold);
  schedule(hold, answered ? asked + period : Clock::now() + period / 20);
}

void Watchdog::stop() {
  std::unique_lock lock(mutex_);
  std::thread thread = std::move(thread_);
  changed_.notify_one();
  lock.unlock();

  for (const auto& hold : holds()) hold->lose();
  if (thread.joinable()) thread.join();
}

}  // namespace redgrid::detail
