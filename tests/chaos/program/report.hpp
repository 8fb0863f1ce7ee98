#pragma once

#include <map>
#include <string>

#include "chaos/history/history.hpp"

namespace redgrid::chaos {

/// Checks and prints the history of each deployment, and says whether all of them pass.
bool report(const std::map<std::string, History>& histories);

}  // namespace redgrid::chaos
