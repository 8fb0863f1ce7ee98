#include "executor/inbox.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

#include <redgrid/detail/cork.hpp>

namespace redgrid::detail {
namespace {

// Two smaller writes that overlap beat one for a crowd of threads, and for this many Asio handlers,
// which cost far less each.
constexpr std::size_t crowd_of_handlers = 160;

// Whether a good share of the blocked threads has gathered, and all the others await replies.
bool all_gathered(std::size_t gathered, std::size_t under_way, std::size_t callers) {
  return callers >= crowd && 3 * gathered >= callers && gathered + under_way == callers;
}

// Calls of blocked threads have no order among themselves, so like ones may meet and merge.
void bring_like_calls_together(std::vector<Ref<Call>>& calls) {
  const auto likeness = [](const Ref<Call>& call) {
    return std::pair(std::bit_cast<std::uintptr_t>(&call->command()), call->target().slot);
  };
  for (auto rest = calls.begin(); rest != calls.end();) {
    const auto first = std::ranges::find_if(rest, calls.end(), &Call::blocks_caller);
    rest = std::ranges::find_if_not(first, calls.end(), &Call::blocks_caller);
    if (!std::ranges::is_sorted(first, rest, {}, likeness)) {
      std::ranges::stable_sort(first, rest, {}, likeness);
    }
  }
}

}  // namespace

Inbox::Inbox(Engine& engine, const Router& router, Function<void()> pump)
    : engine_(engine), router_(router), pump_(std::move(pump)) {}

void Inbox::add(Ref<Call> call) { admit(std::span(&call, 1)); }

void Inbox::add(std::span<const Ref<Call>> calls) { admit(calls); }

void Inbox::admit(auto calls) {
  const Config& config = engine_.config;
  std::unique_lock lock(mutex_);
  const bool full = calls_ + waiting_.size() >= config.max_backlog ||
                    bytes_ + waiting_bytes_ >= config.max_backlog_bytes;
  if (closed_ || (full && !calls[0]->chore)) {
    const Errc code = closed_ ? Errc::shut_down : Errc::backlog_full;
    lock.unlock();
    for (const auto& call : calls) {
      call->give_up(code,
                    code == Errc::shut_down
                        ? explain_refusal(code)
                        : "too many calls wait for the server; slow down or raise max_backlog");
    }
    return;
  }
  for (auto& call : calls) {
    waiting_bytes_ += call->size();
    waiting_.push_back(std::move(call));
  }
  used_.store(true, std::memory_order_release);
  if (scheduled_) return;
  if (Cork::active()) {
    schedule_at_uncorking(lock);
  } else if (!gathering_ || waiting_bytes_ >= part_bytes ||
             all_gathered(waiting_.size(), calls_, router_.blocked_callers())) {
    schedule(lock);
  }
}

Request::Load Inbox::backlog() {
  const std::scoped_lock lock(mutex_);
  return {calls_ + waiting_.size(), bytes_ + waiting_bytes_};
}

void Inbox::add(Request request) {
  std::unique_lock lock(mutex_);
  if (closed_) {
    lock.unlock();
    request.give_up(Errc::shut_down, explain_refusal(Errc::shut_down));
    return;
  }
  add_load(request.load());
  returned_.push_back(std::move(request));
  schedule(lock);
}

void Inbox::schedule(std::unique_lock<BriefMutex>& lock) {
  if (std::exchange(scheduled_, true)) return;
  lock.unlock();
  engine_.loop.post([this] { pump_(); });
}

void Inbox::schedule_at_uncorking(std::unique_lock<BriefMutex>& lock) {
  scheduled_ = corked_ = true;
  lock.unlock();
  const auto alarm = engine_.loop.set_alarm(Clock::now() + longest_gathering, [this] { pump_(); });
  Cork::hold([this, alarm, engine = engine_.shared_from_this()] {
    engine->loop.cancel_alarm(alarm);
    engine->loop.post([this] { pump_(); });
  });
}

void Inbox::end_gathering() {
  gathering_ = false;
  std::unique_lock lock(mutex_);
  if (!waiting_.empty()) schedule(lock);
}

void Inbox::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

// If nearly all the callers wait for one write, client and server would take turns at being idle.
// Half of them go now and half with its reply, and from then on they alternate.
std::size_t Inbox::first_half() const {
  const std::size_t calls = waiting_.size();
  const std::size_t callers = router_.blocked_callers();
  const bool threads_in_step = calls >= crowd && calls <= callers && 4 * calls > 3 * callers;
  const bool handlers_in_step = corked_ && calls >= crowd_of_handlers;
  if (!threads_in_step && !handlers_in_step) return calls;
  // An atomic batch stays whole.
  std::size_t half = calls / 2;
  const std::uint64_t block = waiting_[half - 1]->block;
  while (block != 0 && half < calls && waiting_[half]->block == block) ++half;
  return half;
}

std::vector<Request> Inbox::take(std::vector<Ref<Call>>& calls, bool may_halve) {
  std::unique_lock lock(mutex_);
  const auto taken = static_cast<std::ptrdiff_t>(may_halve ? first_half() : waiting_.size());
  calls.swap(waiting_);
  std::move(calls.begin() + taken, calls.end(), std::back_inserter(waiting_));
  calls.erase(calls.begin() + taken, calls.end());

  std::size_t bytes_left = 0;
  for (const auto& call : waiting_) bytes_left += call->size();
  add_load({calls.size(), std::exchange(waiting_bytes_, bytes_left) - bytes_left});
  used_ = !waiting_.empty();
  scheduled_ = corked_ = false;
  std::vector<Request> returned = std::exchange(returned_, {});
  lock.unlock();

  if (router_.blocked_callers() > 2) bring_like_calls_together(calls);
  return returned;
}

void Inbox::add_load(Request::Load load) noexcept {
  calls_ += load.calls;
  bytes_ += load.bytes;
}

void Inbox::remove_load(Request::Load load) noexcept {
  calls_ -= load.calls;
  bytes_ -= load.bytes;
}

}  // namespace redgrid::detail
