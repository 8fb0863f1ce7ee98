#include "queues/variant.hpp"

#include <utility>

#include "queues/priority/java_lock.hpp"
#include "queues/priority/priority.hpp"

namespace redgrid::detail::priority {
namespace {

class Prioritized final : public queue::Variant {
  [[nodiscard]] CallBuilder begin_add(const Scope& scope, queue::Adding adding) const override {
    return priority::begin_add(scope, adding);
  }
  [[nodiscard]] CallBuilder begin_remove(const Scope& scope) const override {
    return priority::begin_remove(scope);
  }
  [[nodiscard]] PendingCall remove_everything(const Scope& scope) const override {
    return begin_remove(scope).build();
  }
  [[nodiscard]] PendingCall poll(const Scope& scope) const override {
    return priority::poll(scope);
  }
  [[nodiscard]] PendingCall poll_many(const Scope& scope, std::int64_t limit,
                                      QueueEnd /*end*/) const override {
    return priority::poll_many(scope, limit);
  }
  [[nodiscard]] Pending<Reply> carry_out(PendingCall change) const override {
    return priority::carry_out(std::move(change));
  }
  [[nodiscard]] CallBuilder begin_move(const Scope& scope,
                                       const Scope& destination) const override {
    CallBuilder call = priority::begin_move(scope);
    call.key(destination.target->key);
    return call;
  }
  void make_alike(const Scope& model, std::span<Scope> others) const override {
    for (Scope& other : others) other = ordered_like(model, other);
  }
  [[nodiscard]] queue::Inlet inlet(const Scope& scope) const override {
    const Order& order = order_of(scope);
    return {.way = order.less ? "comparator" : "natural", .order = order.natural, .ordered = true};
  }
  void add_inlet_keys(const Scope& scope, CallBuilder& call) const override {
    call.key(lock_key(scope)).key(comparator_key(*scope.target));
  }
};

}  // namespace

const queue::Variant& variant() {
  static constexpr Prioritized instance;
  return instance;
}

}  // namespace redgrid::detail::priority
