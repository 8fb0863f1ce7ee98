#pragma once

#include <redgrid/config.hpp>

#include "config/setting.hpp"

// Redisson's settings whose value is a Java object: `!<org.redisson.Class> {property: value}`.
namespace redgrid::detail {

Codec codec_of(const Setting& setting);
Backoff backoff_of(const Setting& setting);

void set_name_mapper(const Setting& setting, Config& config);
void set_nat_mapper(const Setting& setting, Config& config);
/// Reads the `host:port` pairs of a NAT mapping.
void set_address_map(const Setting& setting, Config& config);

/// These refuse a class that would make Java behave unlike redgrid.
void check_command_mapper(const Setting& setting, Config& config);
void check_load_balancer(const Setting& setting, Config& config);

}  // namespace redgrid::detail
