#pragma once

#include <string>
#include <string_view>

namespace redgrid::detail {

/// Outside text made fit for a message: quoted, escaped and, if long, cut short.
std::string in_quotes(std::string_view text);

/// ASCII upper case, whatever the locale.
std::string upper_case(std::string_view text);

}  // namespace redgrid::detail
