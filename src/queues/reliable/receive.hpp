#pragma once

#include <cstddef>
#include <vector>

#include <redgrid/queues/reliable_queue_core.hpp>

#include "coordination/wait_loop.hpp"

namespace redgrid::detail::reliable {

/// The visibility timeout. Throws unless it is positive.
Milliseconds lease_of(const Source& source);

/// One attempt of a wait for up to `limit` messages. It is done once `got` has some.
Task<Attempt> try_receive(Flow& flow, const Source& source, std::size_t limit,
                          std::vector<Delivery>& got);

}  // namespace redgrid::detail::reliable
