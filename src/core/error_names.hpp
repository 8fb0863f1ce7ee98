#pragma once

#include <string_view>

#include <redgrid/error.hpp>

namespace redgrid::detail {

/// The code as it is spelled in C++, such as `outcome_unknown`.
std::string_view identifier_of(Errc code) noexcept;

}  // namespace redgrid::detail
