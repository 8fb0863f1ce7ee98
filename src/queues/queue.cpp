#include <algorithm>
#include <charconv>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include <redgrid/queues/queue_core.hpp>

#include "executor/call.hpp"
#include "executor/receipt.hpp"
#include "queues/capacity.hpp"
#include "queues/priority/priority.hpp"
#include "queues/queue_move.lua.hpp"
#include "queues/queue_pop.lua.hpp"
#include "queues/queue_pop_last.lua.hpp"
#include "queues/queue_restore.lua.hpp"
#include "queues/variant.hpp"

namespace redgrid::detail::queue {
namespace {

constexpr Command push_back{
    .script = &lua::queue_restore, .effect = Effect::receipted, .merge = Merge::same_keys};

CallBuilder begin_push(const Scope& scope, std::string_view push) {
  CallBuilder call(scope, push_back);
  call.shared(push);
  return call;
}

void restore_last(const Scope& scope, Reply& popped) {
  restore(scope, popped, [](const Scope& list) { return begin_push(list, "rpush"); });
}

constexpr Command pop_many{
    .script = &lua::queue_pop, .effect = Effect::receipted, .restore = restore_first};
constexpr Command pop_many_last{
    .script = &lua::queue_pop_last, .effect = Effect::receipted, .restore = restore_last};
constexpr Command pop_one = one_each(pop_many);
constexpr Command pop_one_last = one_each(pop_many_last);
constexpr Command move_element{.script = &lua::queue_move, .effect = Effect::receipted};

std::string_view side(QueueEnd end) { return end == QueueEnd::first ? "left" : "right"; }

class Plain final : public Variant {};

}  // namespace

constexpr Kind kind{"RQueue"};
constexpr Kind deque_kind{"RDeque"};

constexpr Command add{.name = "RPUSH", .merge = Merge::same_keys};
constexpr Command add_first{.name = "LPUSH", .merge = Merge::same_keys};
constexpr Command add_if_exists{.name = "RPUSHX"};
constexpr Command add_first_if_exists{.name = "LPUSHX"};
constexpr Command peek{.name = "LINDEX", .effect = Effect::read};
constexpr Command size{.name = "LLEN", .effect = Effect::read};
constexpr Command range{.name = "LRANGE", .effect = Effect::read};
constexpr Command position{.name = "LPOS", .effect = Effect::read};
constexpr Command remove{.name = "LREM"};
constexpr Command clear{.name = "UNLINK"};

// ---- A plain list

CallBuilder Variant::begin_add(const Scope& scope, Adding /*adding*/) const { return {scope, add}; }

CallBuilder Variant::begin_remove(const Scope& scope) const {
  CallBuilder call(scope, remove);
  call.arg(1);
  return call;
}

PendingCall Variant::remove_everything(const Scope& scope) const {
  return CallBuilder(scope, clear).build();
}

PendingCall Variant::poll(const Scope& scope) const { return CallBuilder(scope, pop_one).build(); }

PendingCall Variant::poll_many(const Scope& scope, std::int64_t limit, QueueEnd end) const {
  CallBuilder call(scope, end == QueueEnd::first ? pop_many : pop_many_last);
  return call.arg(limit).arg("list").build();
}

Pending<Reply> Variant::carry_out(PendingCall change) const { return change; }

CallBuilder Variant::begin_move(const Scope& scope, const Scope& destination) const {
  CallBuilder call(scope, move_element);
  call.key(destination.target->key);
  return call;
}

CallBuilder Variant::begin_restore(const Scope& scope) const { return begin_push(scope, "lpush"); }

std::optional<Channel> Variant::room_channel(const Target& /*target*/) const { return {}; }
void Variant::make_alike(const Scope& /*model*/, std::span<Scope> /*others*/) const {}
Inlet Variant::inlet(const Scope& /*scope*/) const { return {"tail"}; }
void Variant::add_inlet_keys(const Scope& /*scope*/, CallBuilder& /*call*/) const {}

// ---- Any queue

const Variant& variant_of(const Scope& scope) {
  static constexpr Plain plain;
  if (bounded::is(scope)) return bounded::variant();
  if (ring::is(scope)) return ring::variant();
  if (priority::is(scope)) return priority::variant();
  return plain;
}

CallBuilder begin_add(const Scope& scope, Adding adding) {
  return variant_of(scope).begin_add(scope, adding);
}

CallBuilder begin_remove(const Scope& scope) { return variant_of(scope).begin_remove(scope); }

PendingCall remove_everything(const Scope& scope) {
  return variant_of(scope).remove_everything(scope);
}

PendingCall poll(const Scope& scope) { return variant_of(scope).poll(scope); }

PendingCall poll_last(const Scope& scope) { return CallBuilder(scope, pop_one_last).build(); }

PendingCall poll_many(const Scope& scope, std::size_t limit, QueueEnd end) {
  if (limit == 0) return CallBuilder(scope, pop_many).if_no_args(Reply()).build();
  const auto most = static_cast<std::int64_t>(std::min<std::size_t>(limit, INT32_MAX));
  return variant_of(scope).poll_many(scope, most, end);
}

PendingCall move(const Scope& scope, const Move& route) {
  CallBuilder call = variant_of(scope).begin_move(scope, route.destination);
  return call.arg(side(route.from)).arg(side(route.to)).build();
}

Pending<Reply> carry_out(PendingCall change) {
  const Variant& variant = variant_of(change.scope());
  return variant.carry_out(std::move(change));
}

std::int64_t checked_capacity(const Scope& scope, std::size_t capacity) {
  // Java reads it as an int.
  if (capacity >= 1 && capacity <= INT32_MAX) return static_cast<std::int64_t>(capacity);
  throw scope.error(Errc::invalid_argument,
                    fmt::format("a capacity must be from 1 to {}, not {}", INT32_MAX, capacity));
}

std::size_t decode_capacity(const Reply& reply) {
  std::int64_t number = reply.is_integer() ? reply.integer() : 0;
  if (reply.is_text()) {
    const char* end = reply.text().data() + reply.text().size();
    const auto [stop, error] = std::from_chars(reply.text().data(), end, number);
    if (error != std::errc() || stop != end) {
      throw Error(Errc::wrong_type, "the key does not hold a capacity");
    }
  }
  return static_cast<std::size_t>(std::max<std::int64_t>(number, 0));
}

void restore_first(const Scope& scope, Reply& popped) {
  restore(scope, popped, [](const Scope& list) { return variant_of(list).begin_restore(list); });
}

void restore(const Scope& scope, Reply& popped, CallBuilder (*begin)(const Scope&)) {
  if (popped.is_nil()) return;
  std::span<const Reply> elements(&popped, 1);
  if (popped.is_list()) elements = popped.elements();
  // In parts, the last first, which keeps the order and each command small.
  constexpr std::size_t part = 1000;
  while (!elements.empty()) {
    const auto last = elements.last(std::min(part, elements.size()));
    elements = elements.first(elements.size() - last.size());
    CallBuilder call = begin(scope);
    for (const Reply& element : std::views::reverse(last)) call.arg(element.text());
    send_chore(call.build(), Receipt::lifetime);
  }
}

}  // namespace redgrid::detail::queue
