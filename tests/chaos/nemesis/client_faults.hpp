#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "chaos/nemesis/client_process.hpp"
#include "chaos/nemesis/deployment.hpp"

namespace redgrid::chaos {

/// Gives the port of the server that last had an object.
using Locate = std::function<std::uint16_t(const std::string& object)>;

/// The faults of clients and their connections. Only the last client is ever killed.
std::vector<Fault> client_faults(std::vector<ClientProcess>& clients, const Locate& locate);

}  // namespace redgrid::chaos
