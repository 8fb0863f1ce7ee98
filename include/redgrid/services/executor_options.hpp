#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <redgrid/codec/codec.hpp>
#include <redgrid/duration.hpp>

namespace redgrid {

/// The settings of one executor handle.
struct ExecutorOptions {
  /// How often a task that this handle submits is tried. A worker's death uses up an attempt,
  /// but if another task may have caused it, one more follows the last. Zero is no limit.
  std::uint32_t max_attempts = 5;
  /// How long the result of such a task is kept.
  Ttl result_ttl{std::chrono::hours(1)};
  /// How long the tasks of this handle's workers stay theirs after they have died. The default is
  /// the client's `lock_watchdog_timeout`.
  std::optional<Lease> lease{};
  /// For arguments and results, in place of the client's.
  std::optional<Codec> codec{};
};

/// How one task is submitted.
struct TaskOptions {
  /// In place of a generated id. While a task with this id is unfinished, no other is added: the
  /// caller gets that one's result.
  std::string id{};
  /// Higher ones begin first.
  std::uint8_t priority = 0;
};

}  // namespace redgrid
