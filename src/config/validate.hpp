#pragma once

#include <redgrid/config.hpp>

namespace redgrid::detail {

/// Throws `Errc::invalid_config` for settings that cannot work.
void validate(const Config& config);

}  // namespace redgrid::detail
