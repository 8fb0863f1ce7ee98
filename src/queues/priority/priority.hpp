#pragma once

/// \file
/// The priority queues. The functions of `queue_core.hpp` come here for a scope of this kind.

#include <cstdint>
#include <memory>
#include <string>

#include <redgrid/queues/priority_core.hpp>
#include <redgrid/queues/queue_core.hpp>

#include "coordination/flow.hpp"
#include "queues/variant.hpp"

namespace redgrid::detail::priority {

/// A queue has either a natural order or a comparator.
struct Order {
  /// As `priority_order.lua` names it.
  std::string natural;
  std::shared_ptr<const Less> less;
};

bool is(const Scope& scope);
const queue::Variant& variant();
const Order& order_of(const Scope& scope);
/// The queue `other`, with the order of `model`.
Scope ordered_like(const Scope& model, const Scope& other);

/// The key in which Java names its comparator.
std::string comparator_key(const Target& target);

/// Begins a call of a script that includes `priority_lock.lua`. Its command has `own_keys`.
CallBuilder begin(const Scope& scope, const Command& command);

// While Java holds the lock each of these fails with `Errc::conflict`, having changed nothing.
CallBuilder begin_add(const Scope& scope, queue::Adding adding);
/// Without an argument it removes every element.
CallBuilder begin_remove(const Scope& scope);
PendingCall poll(const Scope& scope);
PendingCall poll_many(const Scope& scope, std::int64_t limit);
CallBuilder begin_move(const Scope& scope);

/// Carries out one of those calls, waiting for the lock and asking the comparator as needed.
Pending<Reply> carry_out(PendingCall change);

}  // namespace redgrid::detail::priority
