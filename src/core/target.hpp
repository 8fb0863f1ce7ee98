#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <redgrid/detail/scope.hpp>

#include "core/engine.hpp"

namespace redgrid::detail {

/// One object of one client. Immutable, and shared by the object's handles and operations.
struct Target {
  std::shared_ptr<Engine> engine;
  const Kind* kind;
  /// The main key: the client's prefix and the name.
  std::string key;
  /// The key's cluster slot.
  std::uint16_t slot;

  /// What the settings put before every side key and channel: usually nothing.
  [[nodiscard]] std::string_view side_prefix() const noexcept;
  /// Redisson's `prefix:{key}`, which shares the key's slot.
  [[nodiscard]] std::string prefixed(std::string_view prefix) const;
  /// Redisson's `{key}:suffix`, which shares the key's slot.
  [[nodiscard]] std::string suffixed(std::string_view suffix) const;
  /// The class and the key, for a message.
  [[nodiscard]] std::string describe() const;
};

/// The kind of a raw command, and of the client's own.
inline constexpr Kind plain_command{"redgrid"};

/// The scope of the object whose main key is `key`, with the default timeout.
Scope make_scope(Engine& engine, const Kind& kind, std::string key);

/// The scope of the object that a user calls `name`. Throws if no object can have that name.
Scope object_scope(Engine& engine, const Kind& kind, std::string_view name);

inline Engine& engine_of(const Scope& scope) { return *scope.target->engine; }

}  // namespace redgrid::detail
