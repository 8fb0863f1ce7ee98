#pragma once

#include <string>
#include <string_view>

#include <redgrid/detail/scope.hpp>

namespace redgrid::detail {

/// The key of the object of the same kind called `name`.
std::string sibling_key(const Scope& scope, std::string_view name);

}  // namespace redgrid::detail
