#include "coordination/sweeper.hpp"

#include <algorithm>
#include <ranges>
#include <vector>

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
Instant next_slice(const Pending<Reply>& slice, Milliseconds rest) {
  const Instant now = Clock::now();
  if (const auto& error = slice.operation().error()) {
    return is_transient(code_of(error)) ? now + retry_pause : never;
  }
  if (!slice.value().is_integer()) return never;
  const Milliseconds wait(slice.value().integer());
  return wait <= 0ms ? now : now + std::clamp(wait, rest, longest_sleep);
}

}  // namespace

Sweeper::Sweeper(Engine& engine) : engine_(engine), timer_(engine.loop, [this] { run(); }) {}

void Sweeper::notice(const Target& target, const Sweep& sweep, Nanoseconds within) {
  if (engine_.refusal()) return;
  const std::scoped_lock lock(mutex_);
  watch(target, &sweep, within);
}

Sweeper::Pin Sweeper::pin(const Target& target, const Sweep& sweep) {
  if (engine_.refusal()) return nullptr;
  const std::scoped_lock lock(mutex_);
  return pin_of(watch(target, &sweep, soon));
}

// A slicer may own user code, so none is destroyed under the lock.

Sweeper::Pin Sweeper::adopt(const Target& target, Slicer slicer) {
  if (engine_.forked()) return nullptr;
  auto shared = std::make_shared<const Slicer>(std::move(slicer));
  const std::scoped_lock lock(mutex_);
  if (engine_.stopping()) return nullptr;
  Watch& watched = watch(target, nullptr, 0ms);
  watched.slicer.swap(shared);
  return pin_of(watched);
}

void Sweeper::hasten(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto entry = watches_.find(key);
  if (entry != watches_.end()) look_by(*entry, Clock::now(), false);
}

void Sweeper::dismiss(const std::string& key) {
  std::shared_ptr<const Slicer> slicer;
  const std::scoped_lock lock(mutex_);
  const auto entry = watches_.find(key);
  if (entry == watches_.end()) return;
  slicer.swap(entry->second.slicer);
  if (!entry->second.appointment) return;  // the slice under way will forget it
  schedule_.erase(*entry->second.appointment);
  watches_.erase(entry);
}

void Sweeper::close() {
  timer_.cancel();
  // They would keep the engine alive.
  std::vector<std::shared_ptr<const Slicer>> slicers;
  const std::scoped_lock lock(mutex_);
  for (auto& [key, watched] : watches_) {
    if (watched.slicer) slicers.push_back(std::move(watched.slicer));
  }
}

Sweeper::Pin Sweeper::pin_of(Watch& watched) {
  Pin pin = watched.pin.lock();
  if (!pin) watched.pin = pin = std::make_shared<char>();
  return pin;
}

Sweeper::Watch& Sweeper::watch(const Target& target, const Sweep* sweep, Nanoseconds within) {
  const auto [entry, is_new] = watches_.try_emplace(target.key);
  if (is_new && watches_.size() > max_objects) make_room();
  Watch& watched = entry->second;
  watched.kind = target.kind;
  watched.sweep = sweep;
  watched.used = Clock::now();
  look_by(*entry, watched.used + within, is_new);
  return watched;
}

void Sweeper::look_by(Entry& entry, Instant due, bool is_new) {
  Watch& watched = entry.second;
  if (due >= watched.due) return;
  watched.due = due;
  if (is_new || watched.appointment) {
    schedule(entry, due);
    if (watched.appointment == schedule_.begin()) engine_.loop.post([this] { run(); });
  }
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
    const Sweep* sweep = watched.sweep;
    const std::shared_ptr<const Slicer> slicer = watched.slicer;
    lock.unlock();
    start_slice(*entry, slicer ? (*slicer)() : CallBuilder(scope, *sweep->slice).build());
    lock.lock();
  }
}

void Sweeper::start_slice(Entry& entry, Pending<Reply> slice) {
  // Kept until the end, because an outcome that is given up may be discarded.
  const auto kept = std::make_shared<const Pending<Reply>>(std::move(slice));
  kept->operation().hush();
  when_done(kept->operation(),
            [this, &entry, kept, began = Clock::now()] { on_swept(entry, *kept, began); });
  kept->start();
}

void Sweeper::on_swept(Entry& entry, const Pending<Reply>& slice, Instant began) {
  if (slice.operation().error() && !engine_.stopping()) {
    const Error error = as_error(slice.operation().error());
    engine_.log(is_transient(error.errc()) ? LogLevel::debug : LogLevel::warning,
                std::string("a sweep failed: ") + error.what());
  }
  const std::scoped_lock lock(mutex_);
  const Watch& watched = entry.second;
  const Sweep* sweep = watched.sweep;
  Instant next = std::min(watched.due, next_slice(slice, sweep != nullptr ? sweep->rest : 0ms));
  if (!watched.pin.expired()) {
    const Duration period = sweep != nullptr ? pinned_period : engine_.config.recheck_interval;
    next = std::min(next, deadline_after(period));
  }
  // This slice may have overtaken the last use.
  for (const Instant again : {watched.used + soon, watched.used + landing_time}) {
    if (again > began) next = std::min(next, again);
  }
  if (next == never || (sweep == nullptr && !watched.slicer)) {
    watches_.erase(watches_.find(entry.first));
  } else {
    schedule(entry, next);
  }
  --slices_under_way_;
  engine_.loop.post([this] { run(); });
}

}  // namespace redgrid::detail
