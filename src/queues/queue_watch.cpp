#include "queues/queue_watch.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "executor/executor.hpp"

namespace redgrid::detail {
namespace {

// Moving the head back to where it was waits for an element without taking it.
constexpr Command await_element{
    .name = "BLMOVE", .effect = Effect::master_read, .route = Route::blocking};
constexpr Command count_elements{.name = "LLEN", .effect = Effect::master_read};

// A shorter line is served soon enough in turn, and without the cost of counting.
constexpr std::size_t long_line = 16;

}  // namespace

QueueWatches::Place::Place(Flow& flow, Scope list)
    : watches_(flow.engine().service<QueueWatches>()), flow_(flow), list_(std::move(list)) {
  const std::scoped_lock lock(watches_.mutex_);
  watch_ = &watches_.watches_[list_.target->key];
  place_ = watch_->line.insert(watch_->line.end(), this);
}

QueueWatches::Place::~Place() {
  const std::scoped_lock lock(watches_.mutex_);
  const bool was_first = place_ == watch_->line.begin();
  watch_->line.erase(place_);
  if (watch_->blocked) return;
  if (watch_->line.empty()) {
    watches_.watches_.erase(list_.target->key);
  } else if (was_first) {
    watch_->line.front()->flow_.wake();
  }
}

Ref<Call> QueueWatches::Place::begin_block(Instant deadline, bool with_pop) {
  {
    const std::scoped_lock lock(watches_.mutex_);
    if (watch_->refusal) std::rethrow_exception(std::exchange(watch_->refusal, nullptr));
    pops_by_itself_ = false;  // an earlier pop has ended, and will wake nobody
    if (watch_->blocked || place_ != watch_->line.begin()) return nullptr;
    watch_->blocked = true;
    pops_by_itself_ = with_pop;
  }
  // Finite, so that a dead connection shows; and never zero, which would mean for ever.
  const Instant now = Clock::now();
  const Nanoseconds heartbeat = flow_.engine().config.heartbeat_interval.nanoseconds();
  const Nanoseconds length = std::max<Nanoseconds>(std::min(deadline - now, heartbeat), 10ms);
  const auto milliseconds = std::chrono::ceil<Milliseconds>(length).count();

  const PendingCall pending =
      CallBuilder(list_, await_element)
          .key(list_.target->key)
          .arg("LEFT")
          .arg("LEFT")
          .arg(fmt::format("{}.{:03}", milliseconds / 1000, milliseconds % 1000))
          .build();
  Ref<Call> call(&pending.call());
  call->hush();
  // The server looks at its blocked clients only ten times a second.
  call->deadline = now + length + 200ms + list_.timeout;
  when_done(*call, [&watches = watches_, ended = call.get()] { watches.on_block_ended(*ended); });
  return call;
}

void QueueWatches::Place::watch(Instant deadline) {
  if (const Ref<Call> call = begin_block(deadline, false)) {
    flow_.engine().service<Executor>().submit(*call);
  }
}

bool QueueWatches::Place::watch_then(const PendingCall& pop, Instant deadline) {
  const std::array calls{begin_block(deadline, true), Ref<Call>(&pop.call())};
  if (!calls[0]) return false;
  pop.call().deadline = calls[0]->deadline;
  pop.call().receipt = std::make_shared<Receipt>(list_);
  auto& executor = flow_.engine().service<Executor>();
  // A thread can do its own waiting if the block is sure to end before the wait does.
  const bool direct = flow_.undisturbed() && calls[0]->deadline < deadline &&
                      executor.master_of(list_.target->slot).wait_directly(*calls[0], *calls[1]);
  if (!direct) executor.submit(calls);
  return true;
}

void QueueWatches::Place::call_others() {
  {
    const std::scoped_lock lock(watches_.mutex_);
    if (watch_->line.size() < long_line || std::exchange(watch_->counting, true)) return;
  }
  // Kept until the end, because an outcome that is given up may be discarded.
  const auto count =
      std::make_shared<const PendingCall>(CallBuilder(list_, count_elements).build());
  count->call().hush();
  when_done(count->call(), [&watches = watches_, count] { watches.on_counted(*count); });
  count->start();
}

void QueueWatches::on_counted(const PendingCall& count) {
  const std::scoped_lock lock(mutex_);
  const auto entry = watches_.find(count.call().target().key);
  if (entry == watches_.end()) return;
  entry->second.counting = false;
  if (count.call().error() || !count.value().is_integer()) return;
  for (Place* place : entry->second.line | std::views::take(count.value().integer())) {
    place->flow_.wake();
  }
}

void QueueWatches::on_block_ended(const Call& block) {
  const std::string& key = block.target().key;
  if (!block.error()) {
    unblock(key, nullptr);
  } else if (code_of(block.error()) == Errc::permission_denied) {
    unblock(key, block.error());
  } else {
    // For example a full server refuses the command, and would do so again at once.
    block.engine().loop.set_alarm(Clock::now() + 100ms, [this, key] { unblock(key, nullptr); });
  }
}

void QueueWatches::unblock(const std::string& key, std::exception_ptr refusal) {
  const std::scoped_lock lock(mutex_);
  const auto entry = watches_.find(key);
  Watch& watch = entry->second;
  watch.blocked = false;
  watch.refusal = std::move(refusal);
  if (watch.line.empty()) {
    watches_.erase(entry);
  } else if (Place& first = *watch.line.front(); !std::exchange(first.pops_by_itself_, false)) {
    first.flow_.wake();
  }
}

}  // namespace redgrid::detail
