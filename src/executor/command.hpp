#pragma once

#include <cstdint>
#include <string_view>

#include <redgrid/detail/call_builder.hpp>
#include <redgrid/detail/scope.hpp>
#include <redgrid/reply.hpp>

namespace redgrid::detail {

struct Shortcut;

/// A Lua script and its SHA-1 in hex. The build makes one of each `.lua` file.
struct Lua {
  std::string_view source;
  std::string_view sha;
};

/// What running a command does, which decides its fate when its connection is lost.
enum class Effect : std::uint8_t {
  /// Not resent: the first copy may yet land. It ends with `outcome_unknown`.
  write,
  /// Resent, and may go to a replica.
  read,
  /// Resent. A read that only the master may answer.
  master_read,
  /// Resent. A write that carries its own unique id, or that is harmless to repeat at any time.
  idempotent,
  /// Resent. A script that uses `receipt.lua` to run at most once and to repeat its answer.
  receipted,
};

/// How adjacent calls of one command, with equal shared arguments, become one.
enum class Merge : std::uint8_t {
  none,
  /// On the same keys: their own arguments are joined.
  same_keys,
  /// On any keys that one command may touch: their keys are joined as well.
  any_keys,
};

/// What each of the merged calls gets of the reply.
enum class Split : std::uint8_t {
  /// All of it.
  whole,
  /// Its element of the list, or nil past the end. An error element fails that call alone.
  /// A script may send a list of strings packed: see `packed_texts.hpp`.
  element,
};

/// Which of a server's connections carries the command.
enum class Route : std::uint8_t {
  shared,
  renewal,
  blocking,
  /// Only the lane that it was given to: anywhere else it would do harm or mean nothing.
  pinned,
};

/// How a command is sent, merged and retried. On the wire it is:
///
///     name | EVALSHA sha n   keys [receipt key]   [receipt mode] [id] [verb] [count]   shared own
struct Command {
  /// Empty for a script, and for a command that is all arguments.
  std::string_view name{};
  const Lua* script = nullptr;
  Effect effect = Effect::write;
  Merge merge = Merge::none;
  Split split = Split::whole;
  Route route = Route::shared;
  /// A command that first reads, in the same atomic step, what this one overwrites: its reply is
  /// the answer. See `exchange.hpp`.
  std::string_view looks_up{};
  /// What may go in the place of the script. See `shortcut.hpp`.
  const Shortcut* shortcut = nullptr;

  /// Leaves out the object's key, which otherwise comes first.
  bool own_keys = false;
  /// Adds an id that is unique to the merged command.
  bool takes_id = false;
  /// Adds `publish` or `spublish`, whichever Redisson would use here.
  bool takes_publish_verb = false;
  /// Adds the number of merged calls.
  bool takes_count = false;

  /// Adds the side keys and shared arguments that follow from the object's name.
  void (*frame)(const Target&, CallBuilder&) = nullptr;
  /// Undoes what a reply that nobody takes stands for, such as a popped element.
  void (*restore)(const Scope&, Reply&) = nullptr;

  [[nodiscard]] constexpr bool reads() const {
    return effect == Effect::read || effect == Effect::master_read;
  }
};

}  // namespace redgrid::detail
