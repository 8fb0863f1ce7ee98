#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/setting.hpp"

namespace redgrid::detail {

/// The documents of a YAML text that are not empty, with aliases and merge keys expanded.
/// Throws `Errc::invalid_config`.
std::vector<Setting> parse_yaml(const std::string& text,
                                const std::shared_ptr<const Origin>& origin);

}  // namespace redgrid::detail
