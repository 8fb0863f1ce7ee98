#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <redgrid/locks/lockable.hpp>

#include "core/target.hpp"

namespace redgrid::detail {

/// A multi-lock or a red lock. It stores nothing: its key only tells it from other groups, and its
/// engine is that of the first member.
struct Group : Target {
  struct Member {
    Scope scope;
    const LockProtocol* protocol;
  };

  /// Requires the scope of a group.
  static const Group& of(const Scope& scope) { return static_cast<const Group&>(*scope.target); }

  /// The first member's session, which keeps those of the others too.
  [[nodiscard]] std::shared_ptr<Session> sessions() const;

  /// In an order that every process agrees on.
  std::vector<Member> members;
  /// How many of them must be held.
  std::size_t quorum = 0;
};

}  // namespace redgrid::detail
