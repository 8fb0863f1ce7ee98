#pragma once

#include <string>

#include <redgrid/queues/blocking_queue.hpp>

#include "chaos/client/worker.hpp"

namespace redgrid::chaos {

using Queue = RBlockingQueue<std::string>;

/// Takes up to two elements, in one of the ways that there are, and records them. False if there
/// was none. A mortal process takes nothing, since that could die with it.
bool consume(Worker& worker, const Queue& queue);

/// Records the elements that the workload's queue still has.
void audit_queue(Worker& worker);

}  // namespace redgrid::chaos
