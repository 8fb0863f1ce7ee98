#pragma once

#include <string_view>

#include <redgrid/locks/lock.hpp>

#include "codec/highway_hash.hpp"
#include "core/target.hpp"

namespace redgrid::detail::lock {

/// The lock of one entry of a map or a set. Java treats its name as an object's, so it gets the key
/// prefix once more.
inline Scope of_entry(const Target& object, std::string_view entry) {
  return object_scope(*object.engine, kind, object.suffixed(hash128_base64(entry) + ":lock"));
}

}  // namespace redgrid::detail::lock
