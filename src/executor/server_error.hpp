#pragma once

#include <cstdint>
#include <string_view>

#include <redgrid/error.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail {

/// What a reply means for its request. With all but `answered`, the command did not run.
enum class Verdict : std::uint8_t {
  answered,
  /// The server has forgotten the script.
  no_script,
  /// The whole server is loading or running a script.
  busy,
  /// The server is not the master, or has lost its own.
  wrong_role,
  /// The slot cannot be served just now.
  try_again,
  /// The slot has a new owner.
  moved,
  /// The key has gone ahead to the slot's next owner.
  ask,
  /// The ACL forbids the command, or one of its keys.
  denied,
};

Verdict judge(const Reply& reply);

/// The caller's error for an error reply. Our scripts raise `NOTCONFIGURED` and `BADARG`.
Error interpret(std::string_view reply);

}  // namespace redgrid::detail
