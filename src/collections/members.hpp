#pragma once

/// \file
/// What sets and sorted sets have in common: pops that lose nothing.

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "collections/members_pop.lua.hpp"
#include "executor/command.hpp"

namespace redgrid::detail::members {

/// A pop that `restore` undoes.
constexpr Command pop_command(void (*restore)(const Scope&, Reply&)) {
  return {.script = &lua::members_pop, .effect = Effect::receipted, .restore = restore};
}

/// Pops with the Redis command `verb`, and answers with its list, or nil for an empty one.
PendingCall pop(const Scope& scope, const Command& command, std::string_view verb,
                std::size_t limit);

/// Gives the words of a pop's answer, the last first, to the Redis command and options in `verb`.
void put_back(const Scope& scope, const Reply& popped,
              std::initializer_list<std::string_view> verb);

}  // namespace redgrid::detail::members
