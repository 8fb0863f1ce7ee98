#pragma once

#include <vector>

#include <redgrid/queues/queue_core.hpp>

#include "coordination/flow.hpp"

namespace redgrid::detail::queue {

/// Makes a receipted call that takes from the list, and answers nil if it is empty.
using MakePop = Function<PendingCall(const Scope& list)>;

/// Waits until a pop from one of the lists, tried in order, gets something.
Task<Taken> await_pop(Flow& flow, std::vector<Scope> lists, MakePop make_pop, Instant deadline);

}  // namespace redgrid::detail::queue
