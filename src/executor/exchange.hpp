#pragma once

#include <span>

#include "connection/buffer.hpp"
#include "executor/call.hpp"

/// The two halves of a command with `Command::looks_up`: each call has a field and a value, and
/// gets the value that it replaces. Two native commands cost the server a third of what Lua does.
namespace redgrid::detail::exchange {

/// Writes the command that reads the calls' fields.
void write_lookup(WriteBuffer& out, std::span<const Ref<Call>> calls);

/// The answer for the calls, from the replies to the lookup and to the write.
Reply old_values(std::span<Reply, 2> replies, std::span<const Ref<Call>> calls);

}  // namespace redgrid::detail::exchange
