#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "config/setting.hpp"

namespace redgrid::detail {

/// Whether a file holds Java properties rather than YAML. Its name decides only if the text could
/// be either.
bool is_properties(std::string_view text, std::string_view file_name);

/// The documents of a properties text, each a map. Throws `Errc::invalid_config`.
std::vector<Setting> parse_properties(std::string_view text,
                                      const std::shared_ptr<const Origin>& origin);

}  // namespace redgrid::detail
