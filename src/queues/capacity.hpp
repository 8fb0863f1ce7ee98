#pragma once

/// \file
/// The two kinds of queue that have a capacity.

#include <cstddef>
#include <cstdint>

#include <redgrid/queues/queue_core.hpp>

#include "executor/command.hpp"
#include "queues/variant.hpp"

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
const queue::Variant& variant();
}

/// `RRingBuffer`. A script adds to one with `ring_add.lua`.
namespace ring {
const queue::Variant& variant();
}

}  // namespace redgrid::detail
