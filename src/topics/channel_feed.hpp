#pragma once

#include <memory>

#include <redgrid/topics/topic.hpp>

#include "executor/subscriber.hpp"

namespace redgrid::detail::topic {

/// Subscribes as a topic does, to any channel of the object.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, Channel channel, Receiver receiver,
                                         ErrorHandler on_error);

}  // namespace redgrid::detail::topic
