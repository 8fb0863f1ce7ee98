#pragma once

#include <optional>

#include <redgrid/services/election_core.hpp>

#include "coordination/flow.hpp"

namespace redgrid::detail::election {

/// Learns who wins the present round, deciding it if nobody has. Returns nothing if the bid's node
/// does, and else the time until that may change.
Task<std::optional<Duration>> seek_nomination(Flow& flow, const Bid& bid);

}  // namespace redgrid::detail::election
