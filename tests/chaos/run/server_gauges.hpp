#pragma once

#include "chaos/history/history.hpp"
#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {

/// Records what the clients have on the servers: connections, subscriptions and keys.
void record_gauges(Deployment& deployment, Recorder& history);

}  // namespace redgrid::chaos
