#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <redgrid/error.hpp>

namespace redgrid::detail {

struct Target;
/// Keeps a client running: the last reference shuts it down.
class Session;

/// What the engine needs to know of a type of object.
struct Kind {
  /// The class's name, for messages.
  std::string_view label;
  /// The keys that are deleted, expired and renamed with the main one.
  std::vector<std::string> (*side_keys)(const Target&) = nullptr;
  /// False for a channel, which has no keys.
  bool stored = true;
  /// Whether an empty one exists as its one side key, which holds its settings.
  bool outlives_main_key = false;
};

/// The object that an operation is about, and how long each of its calls may take.
struct Scope {
  std::shared_ptr<const Target> target;
  std::chrono::nanoseconds timeout{};

  /// The object's name, without the client's key prefix.
  [[nodiscard]] std::string_view name() const noexcept;
  /// The object of the same kind called `name`.
  [[nodiscard]] Scope sibling(std::string_view name) const;
  /// An error that names the object.
  [[nodiscard]] Error error(Errc code, std::string_view cause) const;
  /// The client's session, unless it has ended.
  [[nodiscard]] std::shared_ptr<Session> session() const;
};

}  // namespace redgrid::detail
