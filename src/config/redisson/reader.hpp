#pragma once

#include <memory>
#include <string_view>

#include <redgrid/config.hpp>

#include "config/setting.hpp"

namespace redgrid::detail {

/// Whether a text is meant as Redisson's YAML. It need not parse before its variables are replaced.
bool is_redisson(std::string_view text);

/// Reads Redisson's YAML, 3.x or 4.x. Throws `Errc::invalid_config`.
Config read_redisson(std::string_view text, const std::shared_ptr<const Origin>& origin);

}  // namespace redgrid::detail
