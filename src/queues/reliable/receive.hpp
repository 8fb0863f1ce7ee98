#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "coordination/wait_loop.hpp"

namespace redgrid::detail::reliable {

/// The visibility timeout. Throws unless it is positive.
Milliseconds lease_of(const Source& source);

/// What else a receiver has, or may come to have. A consumer with several messages may die of any
/// of them, so one that this takes to its limit gets an extra delivery, apart from the others.
enum class Hands : std::uint8_t {
  /// Nothing that is known of.
  single,
  /// A thread for which there is no message.
  idle,
  /// A message for every thread.
  full,
  /// An extra delivery, and so it takes no second one.
  wary,
};

struct Demand {
  std::size_t limit = 0;
  Hands hands = Hands::single;
};

/// One attempt of a wait for messages. It is done once `got` has some.
Task<Attempt> try_receive(Flow& flow, const Source& source, Demand demand,
                          std::vector<Delivery>& got);

}  // namespace redgrid::detail::reliable
