#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <redgrid/collections/cache_core.hpp>

#include "coordination/sweeper.hpp"

namespace redgrid::detail::cache {

/// Subscribes to events of `parts` byte strings each. `pin` is kept while the subscription lasts.
Pending<std::unique_ptr<Feed>> subscribe(const Scope& scope, std::string channel, std::size_t parts,
                                         Sweeper::Pin pin, Receiver receiver,
                                         ErrorHandler on_error);

}  // namespace redgrid::detail::cache
