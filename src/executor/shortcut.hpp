#pragma once

#include <cstddef>
#include <span>

#include "connection/buffer.hpp"
#include "executor/call.hpp"

namespace redgrid::detail {

/// Native commands that do a script's work for less, when the calls that go together suit them.
/// If they end in an error they must have changed nothing, because the script then runs after all,
/// and so the callers get the script's errors. As after any refusal, later calls may overtake it.
struct Shortcut {
  using Calls = std::span<const Ref<Call>>;

  /// Writes the commands and returns how many, or zero to leave these calls to the script.
  std::size_t (*write)(WriteBuffer&, Calls);
  /// What the script would have answered, from the reply to the last command.
  Reply (*answer)(Reply&, Calls);
};

}  // namespace redgrid::detail
