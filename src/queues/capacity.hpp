#pragma once

/// \file
/// The two kinds of queue that have a capacity. A handle's kind travels in its scope, so the
/// functions of `queue_core.hpp` come here even if the handle has been converted to an `RQueue`.

#include <cstddef>
#include <cstdint>
#include <string>

#include <redgrid/queues/queue_core.hpp>

#include "executor/command.hpp"
#include "executor/subscriber.hpp"

namespace redgrid::detail {

namespace queue {

/// The form of a pop that takes one element for each of the calls that it merges.
constexpr Command one_each(Command pop) {
  pop.merge = Merge::same_keys;
  pop.split = Split::element;
  pop.takes_count = true;
  return pop;
}

/// Throws unless a queue can have this capacity.
std::int64_t checked_capacity(const Scope& scope, std::size_t capacity);
/// Sends what a pop has taken to the commands that `begin` starts, the last element first.
void restore(const Scope& scope, Reply& popped, CallBuilder (*begin)(const Scope&));
/// Puts what a pop has taken back at the head.
void restore_first(const Scope& scope, Reply& popped);

}  // namespace queue

/// `RBoundedBlockingQueue`. A script adds to one with `bounded_add.lua`.
namespace bounded {

/// The key that holds the room that is left.
std::string counter_key(const Target& target);
/// Where room is announced.
Channel channel_of(const Target& target);

CallBuilder begin_offer(const Scope& scope, queue::Adding adding);
CallBuilder begin_remove(const Scope& scope);
PendingCall poll(const Scope& scope);
PendingCall poll_many(const Scope& scope, std::int64_t limit);
CallBuilder begin_move(const Scope& scope, const Scope& destination);

}  // namespace bounded

/// `RRingBuffer`. A script adds to one with `ring_add.lua`.
namespace ring {

std::string capacity_key(const Target& target);

CallBuilder begin_add(const Scope& scope);
CallBuilder begin_restore(const Scope& scope);

}  // namespace ring

}  // namespace redgrid::detail
