#include <redgrid/values/sibling.hpp>

#include "core/target.hpp"

namespace redgrid::detail {

std::string sibling_key(const Scope& scope, std::string_view name) {
  return scope.sibling(name).target->key;
}

}  // namespace redgrid::detail
