#pragma once

#include <functional>
#include <optional>
#include <string>

#include <redgrid/collections/map_core.hpp>

namespace redgrid::detail::map {

using Bytes = std::optional<std::string>;

/// How `compute` reaches the entries of one kind of map.
struct EntryCalls {
  /// Answers with the entry's bytes, or nil.
  PendingCall (*read)(const Scope& scope, const std::string& key);
  /// Writes `next` if the entry still is `seen`, and `lock`, if one is given, is free. Answers
  /// with a flag.
  std::function<PendingCall(const Scope& scope, const std::string& key, const Bytes& seen,
                            const Bytes& next, const Scope* lock)>
      swap;
};

Pending<Reply> compute(const Scope& scope, std::string key, Remapping remap, EntryCalls calls);

}  // namespace redgrid::detail::map
