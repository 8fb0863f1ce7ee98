#pragma once

#include <cstdint>
#include <string>

#include "coordination/flow.hpp"

namespace redgrid::detail::election {

/// The key of a strategic election's candidates.
inline std::string registry_of(const Target& election) {
  return election.prefixed("redgrid_candidates");
}

enum class RunEvent { started, succeeded, failed };

/// Adds to a candidate's history. A failure is only logged: it must not cost the run.
Task<> record_run(Flow& flow, const std::string& node_id, std::int64_t token, RunEvent event);

}  // namespace redgrid::detail::election
