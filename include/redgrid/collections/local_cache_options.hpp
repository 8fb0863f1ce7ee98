#pragma once

#include <cstddef>
#include <cstdint>

#include <redgrid/duration.hpp>

namespace redgrid {

/// What a write tells the other caches of a map.
enum class SyncStrategy : std::uint8_t {
  invalidate,  ///< To drop the entry.
  update,      ///< To keep the new value.
};

/// The settings of an `RLocalCachedMap`'s cache. Those of the newest handle apply.
struct LocalCacheOptions {
  /// The most entries. Those that have not been read lately make room.
  std::size_t cache_size = 100'000;
  /// The most bytes of encoded keys and values.
  std::size_t cache_bytes = std::size_t{64} << 20U;
  /// How long a copy serves.
  Duration time_to_live = Duration::forever();
  /// How long a copy serves without being read.
  Duration max_idle = Duration::forever();
  SyncStrategy sync_strategy = SyncStrategy::invalidate;
  /// Logs each written key in Redis, for Java peers with `ReconnectionStrategy.LOAD`.
  bool log_updates = false;

  friend bool operator==(const LocalCacheOptions&, const LocalCacheOptions&) = default;
};

}  // namespace redgrid
