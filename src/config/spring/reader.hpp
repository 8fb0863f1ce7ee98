#pragma once

#include <redgrid/config.hpp>

#include "config/spring/properties.hpp"

namespace redgrid::detail {

/// Reads a Spring application's Redis settings. Throws `Errc::invalid_config`.
Config read_spring(const Properties& properties);

}  // namespace redgrid::detail
