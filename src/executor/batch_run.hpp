#pragma once

#include <variant>
#include <vector>

#include "executor/call.hpp"

namespace redgrid::detail {

/// An operation that sends the calls together, and ends after the last with the first error.
Pending<std::monostate> batch_run(Scope scope, std::vector<Ref<Call>> calls, bool atomic);

}  // namespace redgrid::detail
