#include "queues/delayed/transfers.hpp"

#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

#include "queues/delayed/delayed_transfer.lua.hpp"
#include "queues/priority/comparator.hpp"
#include "queues/priority/priority.hpp"
#include "queues/variant.hpp"

namespace redgrid::detail::delayed {
namespace {

constexpr Command transfer{.script = &lua::delayed_transfer, .effect = Effect::idempotent};

queue::Inlet inlet_of(const Scope& destination) {
  return queue::variant_of(destination).inlet(destination);
}

CallBuilder begin_transfer(const Scope& offers, const Scope& destination) {
  const Target& target = *destination.target;
  CallBuilder call(offers, transfer);
  call.key(schedule_key(target)).key(target.key);
  queue::variant_of(destination).add_inlet_keys(destination, call);
  const queue::Inlet inlet = inlet_of(destination);
  call.arg(inlet.way);
  if (!inlet.order.empty()) call.arg(inlet.order);
  return call;
}

bool can_be_ordered(const Scope& destination, std::string_view element) noexcept {
  try {
    static_cast<void>((*priority::order_of(destination).less)(element, element));
    return true;
  } catch (...) {
    return false;
  }
}

// `next` is a member and its element.
Task<Reply> move_by_comparator(Flow& flow, const Scope& destination, const Reply& next) {
  CallBuilder call = begin_transfer(flow.scope(), destination);
  call.arg(next[0].text());
  co_await flow.to_user_thread();
  if (can_be_ordered(destination, next[1].text())) {
    const priority::Gap gap = co_await priority::find_gap(flow, destination, next[1].text());
    gap.describe(call);
  }
  const PendingCall moving = call.build();
  co_return co_await flow.send(moving);
}

Task<Reply> transfer_in_order(Flow& flow, Scope destination) {
  const PendingCall asking = begin_transfer(flow.scope(), destination).build();
  Reply reply = co_await flow.send(asking);
  if (reply.is_list()) reply = co_await move_by_comparator(flow, destination, asking.value());
  if (!reply.is_text()) co_return reply;
  flow.engine().log(LogLevel::warning,
                    destination.target->describe() +
                        ": a delayed element cannot be ordered, and is put off for a minute; use "
                        "one type and codec for the queue");
  co_return Reply(std::int64_t{0});
}

Sweeper::Slicer slicer_for(Scope offers, Scope destination) {
  // Not the timeout of the handle that happened to open the queue.
  offers.timeout = destination.timeout = engine_of(offers).config.timeout.nanoseconds();
  return [offers = std::move(offers), destination = std::move(destination)]() -> Pending<Reply> {
    if (!inlet_of(destination).ordered) return begin_transfer(offers, destination).build();
    return make_flow<Reply>(
        offers, {}, [destination](Flow& flow) { return transfer_in_order(flow, destination); });
  };
}

}  // namespace

std::string schedule_key(const Target& destination) {
  return destination.prefixed("redisson_delay_queue_timeout");
}

Channel channel_of(const Target& destination) {
  return {Channel::Type::plain, destination.prefixed("redisson_delay_queue_channel")};
}

Transfers::Transfers(Engine& engine)
    : subscriber_(engine.service<Subscriber>()), sweeper_(engine.service<Sweeper>()) {}

Transfers::Opened Transfers::open(const Scope& offers, const Scope& destination) {
  const std::string& key = offers.target->key;
  const queue::Inlet inlet = inlet_of(destination);
  std::string way = std::string(inlet.way).append(inlet.order);

  const std::scoped_lock lock(mutex_);
  if (!by_key_.contains(key)) {
    make_room();
    Queue& added = by_last_opening_.emplace_front(sweeper_, key, channel_of(*destination.target));
    by_key_.emplace(key, by_last_opening_.begin());
    subscriber_.add(added.channel, added);
  }
  const auto queue = by_key_.at(key);
  by_last_opening_.splice(by_last_opening_.begin(), by_last_opening_, queue);
  Opened opened = queue->opened;
  if (queue->way != way) {
    queue->way = std::move(way);
    queue->pin = sweeper_.adopt(*offers.target, slicer_for(offers, destination));
  }
  return opened;
}

void Transfers::destroy(const std::string& offers_key) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_key_.find(offers_key); found != by_key_.end()) remove(found->second);
  sweeper_.dismiss(offers_key);
}

// Looks at two for each that is added, and so catches up after many handles were alive at once.
void Transfers::make_room() {
  for (int i = 0; i < 2 && by_key_.size() >= max_open; ++i) {
    const auto oldest = std::prev(by_last_opening_.end());
    if (oldest->opened.use_count() == 1) {
      remove(oldest);
    } else {
      by_last_opening_.splice(by_last_opening_.begin(), by_last_opening_, oldest);
    }
  }
}

void Transfers::remove(Queues::iterator queue) {
  subscriber_.remove(queue->channel, *queue, 0ms);
  by_key_.erase(queue->key);
  by_last_opening_.erase(queue);
}

}  // namespace redgrid::detail::delayed
