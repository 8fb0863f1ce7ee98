#pragma once

#include <redgrid/detail/scope.hpp>

namespace redgrid::detail::rwlock {

/// Whether `scope` is one side of a read-write lock whose other side the calling thread holds.
bool blocks_itself(const Scope& scope);

}  // namespace redgrid::detail::rwlock
