#pragma once

#include "chaos/client/worker.hpp"

namespace redgrid::chaos {

/// Records this process's memory, descriptors and threads.
void record_gauges(const Site& site);

}  // namespace redgrid::chaos
