#include <algorithm>
#include <string>
#include <vector>

#include "executor/command.hpp"
#include "queues/capacity.hpp"
#include "queues/ring_offer.lua.hpp"
#include "queues/ring_resize.lua.hpp"
#include "queues/ring_restore.lua.hpp"
#include "queues/ring_room.lua.hpp"

namespace redgrid::detail::ring {
namespace {

std::string capacity_key(const Target& target) { return target.prefixed("redisson_rb"); }

std::vector<std::string> side_keys(const Target& target) { return {capacity_key(target)}; }

void add_capacity(const Target& target, CallBuilder& call) { call.key(capacity_key(target)); }

constexpr Command add{.script = &lua::ring_offer, .merge = Merge::same_keys, .frame = add_capacity};
constexpr Command push_back{.script = &lua::ring_restore,
                            .effect = Effect::receipted,
                            .merge = Merge::same_keys,
                            .frame = add_capacity};
constexpr Command resize{.script = &lua::ring_resize, .frame = add_capacity};
constexpr Command get_room{
    .script = &lua::ring_room, .effect = Effect::read, .frame = add_capacity};
constexpr Command get_capacity{
    .name = "GET", .effect = Effect::read, .own_keys = true, .frame = add_capacity};

class Ring final : public queue::Variant {
  [[nodiscard]] CallBuilder begin_add(const Scope& scope, queue::Adding /*adding*/) const override {
    return {scope, add};
  }
  [[nodiscard]] CallBuilder begin_restore(const Scope& scope) const override {
    return {scope, push_back};
  }
  [[nodiscard]] queue::Inlet inlet(const Scope& /*scope*/) const override { return {"ring"}; }
  void add_inlet_keys(const Scope& scope, CallBuilder& call) const override {
    add_capacity(*scope.target, call);
  }
};

}  // namespace

constexpr Kind kind{.label = "RRingBuffer", .side_keys = side_keys, .outlives_main_key = true};

bool is(const Scope& scope) { return scope.target->kind == &kind; }

const queue::Variant& variant() {
  static constexpr Ring instance;
  return instance;
}

PendingCall set_capacity(const Scope& scope, std::size_t capacity, bool replace) {
  CallBuilder call(scope, resize);
  return call.arg(queue::checked_capacity(scope, capacity))
      .arg(replace ? "replace" : "keep")
      .build();
}

PendingCall capacity(const Scope& scope) { return CallBuilder(scope, get_capacity).build(); }
PendingCall room(const Scope& scope) { return CallBuilder(scope, get_room).build(); }

PendingCall read(const Scope& scope, std::size_t limit, QueueEnd end) {
  CallBuilder call(scope, queue::range);
  if (limit == 0) return call.if_no_args(Reply()).build();
  const auto most = static_cast<std::int64_t>(std::min<std::size_t>(limit, INT32_MAX));
  return (end == QueueEnd::first ? call.arg(0).arg(most - 1) : call.arg(-most).arg(-1)).build();
}

}  // namespace redgrid::detail::ring
