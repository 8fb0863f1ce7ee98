#pragma once

#include <redgrid/config.hpp>

namespace redgrid::detail {

/// Throws `Errc::invalid_config` for settings that cannot work.
void validate(const Config& config);

/// The part of `validate` that also holds for a config that is still being filled in.
void validate_each_field(const Config& config);

}  // namespace redgrid::detail
