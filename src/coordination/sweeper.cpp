#include "coordination/sweeper.hpp"

#include <algorithm>
#include <ranges>

#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

constexpr std::size_t max_objects = 200'000;
// Slices share the main connection, and must not crowd out the user's calls.
constexpr std::size_t max_slices_under_way = 8;

constexpr Nanoseconds pinned_period = 500ms;
constexpr Nanoseconds retry_pause = 1s;
// A use is noticed when its call is made, which may be a while before the call lands.
constexpr Nanoseconds landing_time = 2s;
// An object with a far deadline may have been deleted meanwhile.
constexpr Milliseconds longest_sleep = 5min;

// When a slice's outcome calls for the next one.
Instant next_slice(const Call& call, const Sweep& sweep) {
  const Instant now = Clock::now();
  if (call.error()) return is_transient(code_of(call.error())) ? now + retry_pause : never;
  if (!call.reply.is_integer()) return never;
  const Milliseconds wait(call.reply.integer());
  return wait <= 0ms ? now : now + std::clamp(wait, sweep.rest, longest_sleep);
}

}  // namespace

Sweeper::Sweeper(Engine& engine) : engine_(engine), timer_(engine.loop, [this] { run(); }) {}

void Sweeper::notice(const Target& target, const Sweep& sweep, Nanoseconds within) {
  if (engine_.refusal()) return;
  const std::scoped_lock lock(mutex_);
  watch(target, sweep, within);
}

Sweeper::Pin Sweeper::pin(const Target& target, const Sweep& sweep) {
  if (engine_.refusal()) return nullptr;
  const std::scoped_lock lock(mutex_);
  Watch& watched = watch(target, sweep, soon);
  Pin pin = watched.pin.lock();
  if (!pin) watched.pin = pin = std::make_shared<char>();
  return pin;
}

Sweeper::Watch& Sweeper::watch(const Target& target, const Sweep& sweep, Nanoseconds within) {
  const auto [entry, is_new] = watches_.try_emplace(target.key);
  if (is_new && watches_.size() > max_objects) make_room();
  Watch& watched = entry->second;
  watched.kind = target.kind;
  watched.sweep = &sweep;
  watched.used = Clock::now();

  const Instant due = watched.used + within;
  if (due >= watched.due) return watched;
  watched.due = due;
  if (is_new || watched.appointment) {
    schedule(*entry, due);
    if (watched.appointment == schedule_.begin()) engine_.loop.post([this] { run(); });
  }
  return watched;
}

// Forgets the object whose turn is furthest off. Its next use brings it back.
void Sweeper::make_room() {
  for (const auto& [time, entry] : std::views::reverse(schedule_)) {
    if (!entry->second.pin.expired()) continue;
    const auto forgotten = watches_.find(entry->first);
    schedule_.erase(*forgotten->second.appointment);
    watches_.erase(forgotten);
    break;
  }
  if (!std::exchange(overflow_logged_, true)) {
    engine_.log(LogLevel::warning,
                "too many objects await a sweep; some will be swept only when they are next used");
  }
}

void Sweeper::schedule(Entry& entry, Instant time) {
  Watch& watched = entry.second;
  if (watched.appointment) schedule_.erase(*watched.appointment);
  watched.due = time;
  watched.appointment = schedule_.emplace(time, &entry);
}

void Sweeper::run() {
  std::unique_lock lock(mutex_);
  while (!engine_.stopping() && !schedule_.empty() && slices_under_way_ < max_slices_under_way) {
    const auto [time, entry] = *schedule_.begin();
    if (time > Clock::now()) {
      timer_.fire_by(time);
      return;
    }
    schedule_.erase(schedule_.begin());
    Watch& watched = entry->second;
    watched.appointment.reset();
    watched.due = never;
    ++slices_under_way_;
    const Scope scope = make_scope(engine_, *watched.kind, entry->first);
    const Command& slice = *watched.sweep->slice;
    lock.unlock();
    start_slice(*entry, scope, slice);
    lock.lock();
  }
}

void Sweeper::start_slice(Entry& entry, const Scope& scope, const Command& slice) {
  const PendingCall pending = CallBuilder(scope, slice).build();
  Call& call = pending.call();
  call.hush();
  when_done(call, [this, &entry, &call, began = Clock::now()] { on_swept(entry, call, began); });
  pending.start();
}

void Sweeper::on_swept(Entry& entry, const Call& call, Instant began) {
  if (call.error() && !engine_.stopping()) {
    const Error error = as_error(call.error());
    engine_.log(is_transient(error.errc()) ? LogLevel::debug : LogLevel::warning,
                std::string("a sweep failed: ") + error.what());
  }
  const std::scoped_lock lock(mutex_);
  const Watch& watched = entry.second;
  Instant next = std::min(watched.due, next_slice(call, *watched.sweep));
  if (!watched.pin.expired()) next = std::min(next, Clock::now() + pinned_period);
  // This slice may have overtaken the last use.
  for (const Instant again : {watched.used + soon, watched.used + landing_time}) {
    if (again > began) next = std::min(next, again);
  }
  if (next == never) {
    watches_.erase(watches_.find(entry.first));
  } else {
    schedule(entry, next);
  }
  --slices_under_way_;
  engine_.loop.post([this] { run(); });
}

}  // namespace redgrid::detail
