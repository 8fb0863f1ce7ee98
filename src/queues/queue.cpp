#include <algorithm>
#include <ranges>

#include <redgrid/queues/queue_core.hpp>

#include "executor/call.hpp"
#include "executor/receipt.hpp"
#include "queues/queue_move.lua.hpp"
#include "queues/queue_pop.lua.hpp"
#include "queues/queue_restore.lua.hpp"

namespace redgrid::detail::queue {
namespace {

constexpr Command push_back_to_head{
    .script = &lua::queue_restore, .effect = Effect::receipted, .merge = Merge::same_keys};

void restore(const Scope& scope, Reply& popped) {
  if (popped.is_nil()) return;
  std::span<const Reply> elements(&popped, 1);
  if (popped.is_list()) elements = popped.elements();
  // In parts, the last first, which keeps the order and each command small.
  constexpr std::size_t part = 1000;
  while (!elements.empty()) {
    const auto last = elements.last(std::min(part, elements.size()));
    elements = elements.first(elements.size() - last.size());
    CallBuilder call(scope, push_back_to_head);
    for (const Reply& element : std::views::reverse(last)) call.arg(element.text());
    send_chore(call.build(), Receipt::lifetime);
  }
}

constexpr Command pop_one{.script = &lua::queue_pop,
                          .effect = Effect::receipted,
                          .merge = Merge::same_keys,
                          .split = Split::element,
                          .takes_count = true,
                          .restore = restore};
constexpr Command pop_many{
    .script = &lua::queue_pop, .effect = Effect::receipted, .restore = restore};
constexpr Command move{.script = &lua::queue_move, .effect = Effect::receipted};

}  // namespace

constexpr Kind kind{"RQueue"};

constexpr Command add{.name = "RPUSH", .merge = Merge::same_keys};
constexpr Command peek{.name = "LINDEX", .effect = Effect::read};
constexpr Command size{.name = "LLEN", .effect = Effect::read};
constexpr Command range{.name = "LRANGE", .effect = Effect::read};
constexpr Command position{.name = "LPOS", .effect = Effect::read};
constexpr Command remove{.name = "LREM"};
constexpr Command clear{.name = "UNLINK"};

PendingCall poll(const Scope& scope) { return CallBuilder(scope, pop_one).build(); }

PendingCall poll_many(const Scope& scope, std::size_t limit) {
  CallBuilder call(scope, pop_many);
  if (limit > 0)
    call.arg(static_cast<std::int64_t>(std::min<std::size_t>(limit, INT32_MAX))).arg("list");
  return call.if_no_args(Reply()).build();
}

PendingCall move_last(const Scope& scope, const Scope& destination) {
  return CallBuilder(scope, move).key(destination.target->key).build();
}

}  // namespace redgrid::detail::queue
