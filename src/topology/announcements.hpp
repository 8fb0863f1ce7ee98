#pragma once

/// \file
/// Reads what a server, the informant, says of others. A reply of the wrong shape is a
/// `protocol_error`.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <redgrid/config.hpp>
#include <redgrid/reply.hpp>

#include "topology/topology.hpp"

namespace redgrid::detail {

/// Where to reach a server that `informant` has named, after address mapping. An empty host is the
/// informant's own. Nothing if the informant does not know the address.
std::optional<Address> announced_address(const Config& config, std::string_view host,
                                         std::string_view port, const Address& informant);

/// The ranges of `CLUSTER SLOTS` whose master has an address, in the order of their slots.
std::vector<Shard> read_slots(const Config& config, const Reply& slots, const Address& informant);

/// The answer to `SENTINEL GET-MASTER-ADDR-BY-NAME`.
Address read_master(const Config& config, const Reply& named, const Address& informant);

/// The servers of `SENTINEL REPLICAS` or `SENTINELS` that are up and, if replicas, in touch with
/// the master. Sorted.
std::vector<Address> read_healthy(const Config& config, const Reply& servers,
                                  const Address& informant);

/// The count of failovers in `SENTINEL MASTER`.
std::uint64_t read_epoch(const Reply& master);

}  // namespace redgrid::detail
